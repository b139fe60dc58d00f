// The rows for inspection.
import * as z from 'zod';
import type { ActorDetail, OutboxInfo, Overview, TrackedMessage } from '../../core/api/inspector.js';
import type { Request, StreamMethod } from '../method.js';
import { warning } from './board.js';
import { callResult, lateCounts } from './calls.js';
import { count, label, none } from './common.js';
import { message, page } from './mail.js';

const kind = z.enum(['terminal', 'call', 'conversation', 'link']);
const text = z.string();
const counts = z.record(text, count);

const summary = z.object({
  kind,
  id: text,
  title: text,
  session: text,
  state: text,
  live: z.boolean(),
  startedAt: z.number(),
  status: callResult.shape.status.optional(),
});

const callNotes = z.object({
  input: text,
  emissions: z.array(z.object({ seq: count, at: z.number(), type: z.enum(['artifact', 'progress']), text })),
  seal: callResult.pick({ status: true, error: true }).optional(),
  result: z.object({ stopped: z.boolean(), durationMs: z.number(), output: text.optional() }).optional(),
  late: lateCounts,
});

const step = z.object({
  seq: count,
  at: z.number(),
  event: text,
  states: z.array(text),
  transitions: z.array(text),
});

const shot = z.object({ path: text, origin: text, width: count, height: count, expiresInMs: z.number() });

export const inspectorRequests = {
  'inspector.actor': {
    about: 'One listed actor, with its history.',
    params: z.object({ kind, id: label }),
    result: (
      summary.extend({ history: z.array(step), call: callNotes.optional() }) satisfies z.ZodType<ActorDetail>
    ).optional(),
  },
  'inspector.overview': {
    about: 'Counts, and the latest warnings.',
    params: none,
    result: z.object({
      now: z.number(),
      live: z.record(text, counts),
      totals: z.object({ started: counts, results: counts, late: counts, warnings: counts }),
      warnings: z.array(warning.extend({ at: z.number() })),
    }) satisfies z.ZodType<Overview>,
  },
  'inspector.outboxes': {
    about: "Every session's outbox.",
    params: none,
    result: z.array(
      z.object({
        session: text,
        shots: z.array(shot),
        dropped: count,
        expired: count,
      }) satisfies z.ZodType<OutboxInfo>,
    ),
  },
  'inspector.thumbnail': {
    about: 'A small data URL of a shot that waits.',
    params: z.object({ session: label, path: text }),
    result: text.optional(),
  },
  'inspector.thread': {
    about: "A conversation's messages, with their warnings and how far each has got.",
    params: z.object({ alias: label, ...page }),
    result: z.array(
      message.extend({
        delivery: z.enum(['held', 'queued', 'delivered', 'acknowledged']),
        warnings: z.array(text),
      }) satisfies z.ZodType<TrackedMessage>,
    ),
  },
} satisfies Record<string, Request>;

export const inspectorStreams = {
  'inspector.watch': {
    about: 'Every listed actor, then each as it changes.',
    params: none,
    head: z.null(),
    item: summary.extend({ forgotten: z.literal(true).optional() }),
  },
} satisfies Record<string, StreamMethod>;
