import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { cli, cliWithHost, isAlive, launch, MAIN, ROOT } from '../support/cli.js';

const exec = (command, ...options) => ['call', 'exec', JSON.stringify({ command }), ...options];

function withGreeter() {
  const tool = cli();
  const source = `
    import { z } from '${pathToFileURL(join(ROOT, 'node_modules/zod/index.js'))}';
    export default [{
      name: 'greet', description: 'Greets. At length.', input: z.object({ who: z.string(), how: z.string().optional() }),
      async run({ who }, ctx) {
        await ctx.progress('thinking');
        await ctx.emit({ who });
        return 'hello from ' + ctx.session;
      },
    }];`;
  writeFileSync(join(tool.home, 'tools.mjs'), source);
  return cliWithHost(['--tools', 'tools.mjs'], tool);
}

it("passes on a command's two streams and its exit code", async () => {
  const { run } = await cliWithHost();
  expect(await run(exec('echo out; echo err >&2; exit 7'))).toEqual({
    code: 7,
    stdout: 'out\n',
    stderr: 'err\n',
  });
});

it("lists and runs a file's tools beside the built-in ones", async () => {
  const { run, json } = await withGreeter();
  const names = (await json(['tools'])).map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['exec', 'browser_navigate', 'browser_screenshot', 'greet']));
  expect((await run(['tools'])).stdout).toMatch(/^greet +who \[how\] +Greets\.$/m);
  expect(await run(['call', 'greet', '-', '--session', 's'], { input: '{"who":"\u009b"}' })).toEqual({
    code: 0,
    stdout: '{"who":"\\u009b"}\nhello from s\n',
    stderr: 'thinking\n',
  });
  const { stdout } = await run(['call', 'greet', '{"who":"x"}', '--json']);
  const events = stdout.trim().split('\n');
  expect(events.map((line) => JSON.parse(line).type)).toEqual(['progress', 'artifact', 'result']);
});

it('gives a refusal and a deadline their own exit codes', async () => {
  const { run } = await cliWithHost();
  expect(await run(['call', 'exce'])).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('(NO_TOOL)'),
  });
  expect((await run(exec('sleep 600', '--timeout', '50ms'))).code).toBe(124);
});

it('cancels on Ctrl-C, which ends the command', async () => {
  const { start } = await cliWithHost();
  const call = start(exec('echo $$; exec sleep 600'));
  await expect.poll(() => call.stdout).toMatch(/^\d+\n$/);
  call.child.kill('SIGINT');
  expect(await call.done).toMatchObject({ code: 130, stderr: expect.stringContaining('(CANCELLED)') });
  await expect.poll(() => isAlive(Number(call.stdout))).toBe(false);
});

it('ends quietly, and cancels, when its reader leaves', async () => {
  const { env } = await cliWithHost();
  const words = [process.execPath, MAIN, ...exec('echo $$; exec yes')];
  const { stdout, stderr } = await launch('sh', ['-c', '"$@" | head -n 1', 'sh', ...words], { env }).done;
  expect([stdout, stderr]).toEqual([expect.stringMatching(/^\d+\n$/), '']);
  await expect.poll(() => isAlive(Number(stdout))).toBe(false);
});
