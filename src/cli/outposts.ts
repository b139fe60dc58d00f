// Makes a running host reachable from afar: by dialling a control plane.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Callboard } from '../core/api/board.js';
import type { CallboardError } from '../core/errors.js';
import { DEFAULT_LIMITS } from '../core/limits.js';
import type { Logger } from '../core/log.js';
import { dial, type Seat } from '../server/dial.js';

export interface OutpostSettings {
  dial?: string;
  dialToken?: string;
  nodeId?: string;
  /** PEM text. */
  ca?: string;
}

/** A node often starts before what it joins, so only that is waited for. */
async function patiently(join: () => Promise<Seat>, logger: Logger, signal: AbortSignal): Promise<Seat> {
  for (;;) {
    try {
      return await join();
    } catch (error) {
      const { code, message } = error as CallboardError;
      if (code !== 'UNREACHABLE') throw error;
      logger.warn({ code, detail: message }, 'trying again');
      await sleep(DEFAULT_LIMITS.redialMaxMs * (0.25 + Math.random() / 4), undefined, { signal });
    }
  }
}

export async function takeSeat(
  board: Callboard,
  settings: OutpostSettings,
  logger: Logger,
  signal: AbortSignal,
): Promise<Seat | undefined> {
  const { dial: url, dialToken: token, nodeId = '', ca } = settings;
  if (url === undefined) return undefined;
  return patiently(() => dial(board, url, { token, nodeId, tls: ca ? { ca } : undefined }), logger, signal);
}
