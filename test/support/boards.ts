// Boards for tests, on each transport. Whatever is made here is cleaned up when the test ends.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { describe, onTestFinished } from 'vitest';
import { connect } from '../../src/client.js';
import { acceptNodes, createCallboard, dial, serve } from '../../src/index.js';

export function tempDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'callboard-test-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export async function localBoard(options = {}) {
  const board = await createCallboard({ dataDir: join(tempDir(), 'data'), ...options });
  onTestFinished(() => board.close());
  return board;
}

export async function served(host, options = {}) {
  const server = await serve(host, { port: 0, ...options });
  onTestFinished(() => server.close());
  return server;
}

export async function connected(server, options = {}) {
  const remote = await connect(server.url, { token: server.token, ...options });
  onTestFinished(() => remote.close());
  return remote;
}

export async function plane(options = {}) {
  const made = await acceptNodes(options);
  onTestFinished(() => made.close());
  return made;
}

export async function dialled(host, { url, token }, nodeId, options = {}) {
  const seat = await dial(host, url, { token, nodeId, ...options });
  onTestFinished(() => seat.close());
  return seat;
}

/** Each gives a function that makes one more client of `host`. */
const TRANSPORTS = {
  'in process': async (host) => async () => host,
  'over a WebSocket': async (host) => {
    const server = await served(host);
    return () => connected(server);
  },
  'from one of ten dialled nodes': async (host) => {
    const nodes = await plane();
    await Promise.all(
      [...'123456789'].map(async (id) => dialled(await createCallboard(), nodes, `other-${id}`)),
    );
    let clients = 0;
    return async () => {
      const id = `host-${++clients}`;
      await dialled(host, nodes, id);
      return nodes.list().find(({ nodeId }) => nodeId === id).board;
    };
  },
};

/**
 * Runs a suite once per transport. `await setUp(options)` gives `board` (under test), `host` (the
 * board in this process behind it) and `another()` (a second client).
 */
export function onEveryTransport(title, suite) {
  describe.each(Object.keys(TRANSPORTS))(`${title}, %s`, (transport) => {
    suite(async (options = {}) => {
      const host = await localBoard(options);
      const another = await TRANSPORTS[transport](host);
      return { board: await another(), host, another };
    });
  });
}

/** A real pino logger whose lines are kept, parsed. */
export function recordingLogger(level = 'info') {
  const lines = [];
  return { lines, logger: pino({ level }, { write: (line) => lines.push(JSON.parse(line)) }) };
}

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}
