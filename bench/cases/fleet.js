// What an idle node costs one NATS server. It reads /proc, so it needs Linux.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectFleet } from 'callboard/fleet';
import { startNats } from '../../scripts/nats.js';
import { program, timed } from '../support.js';

const NODES = 500;

/** Two renewals of each entry. */
const WATCH_MS = 6000;

function usageOf({ pid }) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number);
  return { cpuMs: (fields[11] + fields[12]) * 10, kilobytes: fields[21] * 4.096 };
}

async function fleetOf(scope) {
  program('nats-server', 'Debian has it, as in `apt-get install nats-server`');
  const server = await startNats();
  scope.defer(server.stop);
  const fleet = await connectFleet({ servers: server.url });
  scope.defer(fleet.close);
  const before = usageOf(server);
  await (await scope.start('nodes', { servers: server.url })).ask('join', NODES);
  return { server, fleet, before };
}

const measuring = (sample) => ({
  [`${NODES} nodes`]: async (scope) => sample.bind(null, await fleetOf(scope)),
});

export const CASES = [
  {
    name: "fleet: a node's memory on the server",
    unit: 'KB',
    contenders: measuring(({ server, before }) =>
      sleep(WATCH_MS / 2).then(() => (usageOf(server).kilobytes - before.kilobytes) / NODES),
    ),
  },
  {
    name: "fleet: a node's CPU on the server",
    unit: 'µs a second',
    contenders: measuring(async ({ server }) => {
      const { cpuMs } = usageOf(server);
      await sleep(WATCH_MS);
      return ((usageOf(server).cpuMs - cpuMs) * 1e6) / WATCH_MS / NODES;
    }),
  },
  {
    name: 'fleet: listing a node',
    unit: 'µs',
    contenders: measuring(
      async ({ fleet }) =>
        ((await timed(async () => assert.equal((await fleet.nodes()).length, NODES))) * 1000) / NODES,
    ),
  },
];
