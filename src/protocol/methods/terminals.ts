// The rows for terminals.
import * as z from 'zod';
import type { TerminalInfo, ViewEnd, ViewStart } from '../../core/api/terminals.js';
import type { Request, StreamMethod } from '../method.js';
import { byId, bytes, count, id, label, none, osText } from './common.js';

const cells = z.int().min(1).max(1000);
const size = z.object({ cols: cells, rows: cells });
const envName = osText.regex(/^[^=]+$/, 'a variable\'s name must not be empty or hold "="');
const input = z.union([z.string(), bytes], 'expected text or bytes');

const terminalInfo = z
  .object({
    id,
    cwd: z.string(),
    kind: z.string(),
    shell: z.string(),
    session: z.string(),
    createdAt: z.number(),
    ...size.shape,
    attached: count,
    pid: count,
    exitCode: count.nullable(),
    foreground: z.boolean(),
    bytesOut: count,
  })
  .meta({ title: 'TerminalInfo' }) satisfies z.ZodType<TerminalInfo>;

export const terminalRequests = {
  'terminals.supported': { about: 'Whether this host has PTYs.', params: none, result: z.boolean() },
  'terminals.open': {
    about: 'Starts a program in a new terminal.',
    params: z.object({
      id: id.optional(),
      cwd: osText.optional(),
      kind: label.optional(),
      shell: osText.min(1).optional(),
      args: z.array(osText).optional(),
      env: z.record(envName, osText.optional()).optional(),
      forwardEnv: z.array(envName).max(64).optional(),
      ...size.partial().shape,
      screen: z.boolean().optional(),
      commands: z.boolean().optional(),
      session: label.optional(),
    }),
    result: terminalInfo,
  },
  'terminals.list': { about: 'Live and exited terminals.', params: none, result: z.array(terminalInfo) },
  'terminals.get': {
    about: 'One terminal, if it is known.',
    params: z.object({ id: label }),
    result: terminalInfo.optional(),
  },
  'terminals.write': { about: 'Types into a terminal.', params: z.object({ id, data: input }), bytes: true },
  'terminals.close': { about: 'Unlists a terminal and ends its processes.', params: byId },
} satisfies Record<string, Request>;

export const terminalStreams = {
  'terminals.attach': {
    about: 'A view of a terminal. Output arrives as raw bytes, in order with the `resize` items.',
    params: z.object({
      id,
      since: count.optional(),
      from: z.enum(['ring', 'screen']).optional(),
      ...size.partial().shape,
      readOnly: z.boolean().optional(),
    }),
    head: z.object({
      backlog: bytes,
      since: count,
      truncated: z.boolean(),
      offset: count,
      ...size.shape,
    }) satisfies z.ZodType<ViewStart>,
    item: z.object({ type: z.literal('resize'), ...size.shape }),
    end: z.object({
      reason: z.enum(['exited', 'closed', 'detached', 'lagged', 'disconnected']),
      exitCode: count.nullable(),
    }) satisfies z.ZodType<ViewEnd>,
    bytes: true,
    controls: {
      write: {
        about: 'Types into the terminal.',
        params: z.object({ data: input }),
        bytes: true,
        urgent: true,
      },
      resize: {
        about: "Reports this viewer's size; gives the agreed one.",
        params: size,
        result: size,
        resend: true,
      },
    },
  },
} satisfies Record<string, StreamMethod>;
