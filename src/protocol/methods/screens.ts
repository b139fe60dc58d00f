// The rows for terminals as an agent drives them.
import * as z from 'zod';
import type { RunResult, Screen } from '../../core/api/screens.js';
import type { Request } from '../method.js';
import { byId, count, delayMs, id, osText } from './common.js';

const screen = z
  .object({
    lines: z.array(z.string()),
    cursor: z.object({ row: count, col: count }),
    altScreen: z.boolean(),
    title: z.string(),
    partial: z.boolean(),
  })
  .meta({ title: 'Screen' }) satisfies z.ZodType<Screen>;

const runResult = z
  .object({
    status: z.enum(['done', 'running']),
    exitCode: count.nullable(),
    output: z.string(),
    truncated: z.boolean(),
  })
  .meta({ title: 'RunResult' }) satisfies z.ZodType<RunResult>;

const sought = z.string('expected text (for a RegExp, its source)').min(1).max(8192).optional();

export const screenRequests = {
  'terminals.screen': { about: 'What a terminal shows.', params: byId, result: screen },
  'terminals.keys': {
    about: "Presses keys, by tmux's names.",
    params: z.object({ id, keys: z.array(z.string()).max(65_536) }),
  },
  'terminals.waitFor': {
    about: 'Waits for text, a pattern or quiet.',
    params: z.object({
      id,
      text: sought,
      pattern: sought,
      quietMs: delayMs.optional(),
      since: count.optional(),
      timeoutMs: delayMs.optional(),
    }),
    result: z.object({ matched: z.boolean(), screen }),
    waits: true,
  },
  'terminals.run': {
    about: 'Runs a command in a terminal that was opened with `commands`.',
    params: z.object({ id, command: osText.max(16 * 1024 * 1024), waitMs: delayMs.optional() }),
    result: runResult,
    waits: true,
  },
  'terminals.result': {
    about: 'Looks at the last run again.',
    params: z.object({ id, waitMs: delayMs.optional() }),
    result: runResult,
    waits: true,
  },
} satisfies Record<string, Request>;
