// The tool `exec`: one command, without a terminal.
import * as z from 'zod';
import { Clip } from '../core/clip.js';
import { defineTool } from '../core/tool.js';
import { hostOf } from '../core/tool-host.js';

export const shellText = z.string().refine((text) => !text.includes('\0'), 'must not hold a NUL character');

export const exec = () =>
  defineTool({
    name: 'exec',
    description:
      'Runs one shell command to its end, in a fresh bash with no terminal and no input, and returns its exit ' +
      'code and output (stdout and stderr together; long output keeps its start and end). Nothing carries ' +
      'over between calls.',
    // Strict, or a model's `workdir` would run the command in the wrong place.
    input: z.strictObject({
      command: shellText.min(1).describe('The shell command. It may have several lines.'),
      cwd: shellText.optional().describe('The absolute path of the directory to run it in.'),
      env: z.record(z.string(), shellText).optional().describe('Environment variables to add.'),
    }),
    async run(input, ctx) {
      const { limits, runCommand } = hostOf(ctx);
      const output = new Clip(limits.outputChars);
      const exitCode = await runCommand({
        ...input,
        cwd: input.cwd || undefined,
        signal: ctx.signal,
        async onOutput(stream, text) {
          output.add(text);
          await ctx.emit({ stream, text });
        },
      });
      return { exitCode, ...output.result() };
    },
  });
