// Runs a host until it is told to stop. Only `serve` loads this, so other commands start fast.
import { existsSync, realpathSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { destination, pino } from 'pino';
import { behind } from '../client/facade/board.js';
import { errorFrom, invalid, messageOf, quote } from '../core/errors.js';
import {
  browserTools,
  createCallboard,
  mailTools,
  type Seat,
  type Server,
  serve,
  shellTools,
  type Tool,
} from '../index.js';
import { stopSignal } from './exit.js';
import { removeHostFile, writeHostFile } from './host-file.js';
import { type OutpostSettings, takeSeat } from './outposts.js';

export interface HostSettings extends OutpostSettings {
  allowHost?: string[];
  allowOrigin?: string[];
  /** PEM text. */
  tlsCert?: string;
  tlsKey?: string;
  host?: string;
  port?: number;
  token?: string;
  dataDir: string;
  root?: string[];
  tools?: string[];
  logLevel: string;
}

const builtInTools = (): Tool[] => [...shellTools(), ...browserTools(), ...mailTools()];

async function toolsIn(file: string): Promise<Tool[]> {
  if (!existsSync(file)) throw invalid(`The tools file ${quote(file)} does not exist.`);
  const loaded = await import(pathToFileURL(file).href).catch((cause: unknown) => {
    throw invalid(`The tools file ${quote(file)} failed to load: ${messageOf(cause)}`);
  });
  if (Array.isArray(loaded.default)) return loaded.default;
  throw invalid(`The tools file ${quote(file)} must export an array: export default [defineTool({ … })].`);
}

export async function runHost(settings: HostSettings, announce: (server: Server) => Promise<void>) {
  const { host, port, token, dataDir, root: roots, allowHost: hosts, allowOrigin: origins } = settings;
  const tls =
    settings.tlsCert && settings.tlsKey ? { cert: settings.tlsCert, key: settings.tlsKey } : undefined;
  const logger = pino({ level: settings.logLevel }, destination({ dest: 2, sync: true }));
  const tools = builtInTools();
  for (const file of settings.tools ?? []) tools.push(...(await toolsIn(file)));

  const stopped = stopSignal();
  const board = await createCallboard({ tools, dataDir, roots, logger });
  const stopping = new AbortController();
  void stopped.then(() => stopping.abort());
  let server: Server | undefined;
  let seat: Seat | undefined;
  try {
    await behind(board).claimDataDir?.();
    server = await serve(board, { host, port, token, tls, hosts, origins });
    try {
      await writeHostFile(dataDir, {
        url: server.url,
        token: server.token,
        pid: process.pid,
        cert: tls?.cert,
        roots: (roots ?? []).map((root) => realpathSync(root)),
      });
      await announce(server);
      seat = await takeSeat(board, settings, logger, stopping.signal).catch((error: unknown) => {
        if (!stopping.signal.aborted) throw error;
        return undefined;
      });
      // A node that has been refused or replaced is of no use, and its supervisor should know.
      const unseated = seat?.closed.then((why) => Promise.reject(errorFrom(why)));
      logger.info({ signal: await Promise.race([stopped, unseated ?? stopped]) }, 'shutting down');
    } finally {
      // While the lock is still held, or this could remove the next host's file.
      await removeHostFile(dataDir);
    }
  } finally {
    // The board goes first, so that clients hear how their calls and terminals ended.
    await board.close().finally(() => Promise.all([server?.close(), seat?.close()]));
  }
}
