// The rows for the next model request.
import * as z from 'zod';
import type { Request, StreamMethod } from '../method.js';
import { callResult } from './calls.js';
import { count, label } from './common.js';
import { inbox } from './mail.js';
import { provider } from './shots.js';

const objects = z.array(z.record(z.string(), z.unknown()));
const sent = z.object({ images: count, bytes: count });

export const turnRequests = {
  'tools.definitions': {
    about: "The host's tools, as the `tools` of a provider's request.",
    params: z.object({ provider: provider.default('anthropic') }),
    result: objects,
  },
} satisfies Record<string, Request>;

export const turnStreams = {
  'turns.prepare': {
    about:
      'Leases screenshots and mail for one model request. Base64 arrives as ASCII bytes. Closing the stream before `commit` releases them; it is `done` when the lease has ended.',
    params: z.object({
      session: label.trim().default(''),
      provider: provider.exclude(['mcp']).default('anthropic'),
      vision: z.boolean().default(true),
      results: z.array(callResult).max(10_000).default([]),
      inbox: z.object(inbox).optional(),
      sent: sent.default({ images: 0, bytes: 0 }),
    }),
    head: z.object({ messages: objects, sent }),
    item: z.never(),
    bytes: true,
    controls: {
      commit: {
        about: 'Consumes the screenshots and acknowledges the mail.',
        params: z.object({}),
        resend: true,
      },
    },
  },
} satisfies Record<string, StreamMethod>;
