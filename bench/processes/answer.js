// The other end of `scope.start`: takes its settings, answers its questions, and ends when it is let go.
import { monitorEventLoopDelay } from 'node:perf_hooks';

export const settings = JSON.parse(process.argv[2]);

const delays = monitorEventLoopDelay({ resolution: 1 });

const GAUGES = {
  memory() {
    gc();
    return process.memoryUsage.rss();
  },
  cpuMs: () => Object.values(process.cpuUsage()).reduce((sum, micros) => sum + micros / 1000, 0),
  watchStalls() {
    delays.reset();
    return delays.enable();
  },
  longestStallMs: () => delays.disable() && delays.max / 1e6,
};

export function answer(greeting, functions = {}, close = () => {}) {
  process.on('message', async ({ what, given }) =>
    process.send((await { ...GAUGES, ...functions }[what](given)) ?? null),
  );
  process.on('disconnect', async () => process.exit(void (await close())));
  process.send(greeting);
}
