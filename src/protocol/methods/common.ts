// Schemas that several methods share.
import * as z from 'zod';
import { MAX_DELAY_MS } from '../../core/limits.js';

export const none = z.object({});
export const id = z.string().min(1).max(512);
export const label = z.string().max(512);
export const count = z.int().nonnegative();
export const delayMs = z.number().nonnegative().max(MAX_DELAY_MS);
export const byId = z.object({ id });
export const errorInfo = z.object({ code: z.string(), message: z.string() });

/** Text that reaches a system call, where a NUL would silently cut it short. */
export const osText = z.string().refine((text) => !text.includes('\0'), 'must not hold a NUL character');

export const bytes = z
  .custom<Uint8Array>((value) => value instanceof Uint8Array, 'expected bytes (a Uint8Array)')
  .meta({ title: 'bytes' });
