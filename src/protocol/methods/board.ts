// The rows for the board as a whole.
import * as z from 'zod';
import type { BoardEvent } from '../../core/api/board.js';
import type { StreamMethod } from '../method.js';
import { label } from './common.js';

export const warning = z.object({
  kind: z.literal('warning'),
  id: z.string(),
  code: z.string(),
  message: z.string(),
});

export const boardStreams = {
  'board.watch': {
    about: 'The state of each live actor, then every change and warning. With `id`, only those about it.',
    params: z.object({ id: label.optional() }),
    head: z.null(),
    item: z.union([
      z.object({ kind: z.enum(['terminal', 'call', 'conversation']), id: z.string(), state: z.string() }),
      warning,
    ]) satisfies z.ZodType<BoardEvent>,
  },
} satisfies Record<string, StreamMethod>;
