// What the cases share: their processes, their files and their arithmetic.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathOf } from '../scripts/programs.js';

export class MissingPeer extends Error {}

export function program(name, howToGet) {
  const path = pathOf(name);
  if (!path) throw new MissingPeer(`not installed: ${howToGet}`);
  return path;
}

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
export const median = (values) => quantile(values, 0.5);

/** In milliseconds. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function timesOf(count, work) {
  const times = [];
  for (let n = 0; n < count; n++) times.push(await timed(() => work(n)));
  return times;
}

/** How many a second, with `width` in flight. `work` is given its lane and its number. */
export async function rateOf(count, width, work) {
  let next = 0;
  async function lane(_, index) {
    while (next < count) await work(index, next++);
  }
  return (count / (await timed(() => Promise.all(Array.from({ length: width }, lane))))) * 1000;
}

/** A contender that is one part of a board. */
export const alone = (part, given) => async (scope) =>
  (await scope.start('parts-alone')).ask.bind(null, part, given);

/** Runs `work` with a directory of its own, and undoes what it has set up, last first. */
export async function scoped(work) {
  const undo = [];
  const dir = mkdtempSync(join(tmpdir(), 'callboard-bench-'));
  const scope = {
    dir,
    defer: (step) => undo.push(step),
    /** Starts a file of processes/. `ask` calls one of the functions that it answers with. */
    async start(name, settings = {}) {
      const child = fork(
        new URL(`processes/${name}.js`, import.meta.url),
        [JSON.stringify({ dir: mkdtempSync(join(dir, 'own-')), ...settings })],
        { execArgv: ['--expose-gc'] },
      );
      const exited = once(child, 'exit');
      const died = exited.then(([code]) => Promise.reject(new Error(`${name} exited with ${code}.`)));
      died.catch(() => {});
      const answer = async () => (await Promise.race([once(child, 'message'), died]))[0];
      undo.push(() => {
        if (child.connected) child.disconnect();
        return exited;
      });
      return { ...(await answer()), ask: (what, given) => child.send({ what, given }) && answer() };
    },
    async host(settings) {
      const { connect } = await import('callboard/client');
      const host = await scope.start('host', settings);
      const link = async () => {
        const board = await connect(host.pageUrl);
        undo.push(board.close);
        return board;
      };
      return { ...host, link, board: await link() };
    },
  };
  try {
    return await work(scope);
  } finally {
    for (const step of undo.reverse()) await step();
    rmSync(dir, { recursive: true, force: true });
  }
}
