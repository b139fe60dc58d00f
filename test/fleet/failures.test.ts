import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startCluster } from '../../scripts/nats.js';
import { natsMail } from '../../src/fleet/index.js';
import { checkCallEvents, checkDeliveries } from '../../src/testing/index.js';
import { collect, fleetOn, joined, localBoard } from '../support/boards.js';
import { launch } from '../support/cli.js';
import { bodies, range, take, withCast } from '../support/mail.js';
import { freshFleet } from '../support/nats.js';
import { needs } from '../support/programs.js';
import { readAll, sh, textOf } from '../support/terminals.js';
import { gist, tool } from '../support/tools.js';

describe.skipIf(!needs('nats-server'))('a fleet', () => {
  it("gives a killed node's caller one result, unlists the node, and passes its mail on", async () => {
    const nats = await freshFleet();
    const limits = { nodeSilenceMs: 1500, pingMs: 500, linkGraceMs: 500 };
    const fleet = await fleetOn(nats, { limits });
    await (await withCast(fleet)).send({ from: 'Ada', to: 'coder@/w', body: 'The task' });
    const { child } = launch(process.execPath, [
      'test/support/fleet-node.mjs',
      JSON.stringify({ ...nats, limits }),
    ]);
    await expect.poll(() => fleet.nodes()).toHaveLength(1);
    const events = fleet.calls.start({ tool: 'hold' }).events();
    expect(gist(await take(events))).toBe('The task');
    expect(await fleet.mail.pending({ name: 'coder' })).toHaveLength(1);
    const next = take(fleet.mail.receive('coder')).then(({ body }) => [body, child.signalCode]);
    // Longer than the silence, through which a holder that lives must keep its lease.
    await new Promise((resolve) => setTimeout(resolve, 2500));
    child.kill('SIGKILL');
    expect((await collect(events)).map(gist)).toEqual(['DISCONNECTED']);
    expect(await next).toEqual(['The task', 'SIGKILL']);
    await expect.poll(() => fleet.nodes()).toEqual([]);
  });

  it.each(['mail', 'mailstate'])(
    'loses and repeats nothing when the server that leads the %s stream is killed',
    { timeout: 240_000 },
    async (stream) => {
      const cluster = await startCluster(3);
      onTestFinished(() => Promise.all(cluster.map((server) => server.stop())));
      // Each client starts on a different server, so one of the nodes loses its own.
      const through = (first) => ({
        servers: range(3).map((n) => cluster[(first + n) % 3].url),
        noRandomize: true,
      });
      const traffic = new AbortController();
      const ticks = tool('ticks', async (_, ctx) => {
        while (!traffic.signal.aborted)
          await ctx.emit('tick').then(() => new Promise((resolve) => setTimeout(resolve, 5)));
      });
      const limits = { pingMs: 3000, linkGraceMs: 200_000, natsWaitMs: 100_000, stallMs: 200_000 };
      const nodes = [];
      for (const n of range(3)) {
        nodes.push(await localBoard({ tools: [ticks], mail: natsMail(through(n)), limits }));
        await joined(nodes[n], through(n), `node-${n}`);
        await withCast(nodes[n]);
      }
      const admin = await connect(through(0));
      const {
        cluster: { leader },
        config,
      } = await (await jetstreamManager(admin)).streams.info(`callboard_${stream}`);
      await admin.close();
      const victim = Number(leader.slice(1));
      const fleet = await fleetOn(through(stream === 'mail' ? victim : victim + 1), { limits });

      const counting = sh('n=0; while [ $n -lt 20000 ]; do echo $((n += 1)); sleep 0.02; done');
      const views = [];
      const calls = range(3).map((n) =>
        collect(fleet.node(`node-${n}`).calls.start({ tool: 'ticks' }).events()),
      );
      for (const n of range(3)) {
        const { terminals } = fleet.node(`node-${n}`);
        const { id } = await terminals.open(counting);
        views.push({ id, output: readAll(await terminals.attach(id)) });
      }
      const sent = [];
      const delivered = [];
      const sending = nodes.map(async ({ mail }, writer) => {
        for (let n = 0; !traffic.signal.aborted; n++) {
          const body = `${writer} ${n}`;
          await mail.send({ from: 'Ada', to: 'coder@/w', alias: `c${n % 2}`, body });
          sent.push(body);
        }
      });
      const enough = new AbortController();
      const receiving = (async () => {
        for await (const message of fleet.mail.receive('coder', enough))
          await (delivered.push(message) && message.ack());
      })();

      const patient = { timeout: 100_000, interval: 50 };
      await expect.poll(() => sent.length, patient).toBeGreaterThan(30);
      await cluster[victim].stop();
      const atKill = sent.length;
      await expect.poll(() => sent.length, patient).toBeGreaterThan(atKill + 30);
      traffic.abort();
      await Promise.all(sending);
      await expect.poll(() => fleet.mail.pending({ name: 'coder' }, { limit: 1 }), patient).toEqual([]);
      enough.abort();
      await receiving;

      const stored = [...(await fleet.mail.thread('c0')), ...(await fleet.mail.thread('c1'))];
      expect([config.num_replicas, bodies(stored).sort()]).toEqual([3, sent.toSorted()]);
      expect([checkDeliveries(stored, delivered), new Set(bodies(delivered))]).toEqual([[], new Set(sent)]);
      for (const events of await Promise.all(calls))
        expect([checkCallEvents(events), gist(events.at(-1))]).toEqual([[], 'ok']);
      for (const [n, { id, output }] of views.entries()) {
        await nodes[n].terminals.close(id);
        const lines = textOf(await output)
          .match(/^\d+/gm)
          .map(Number);
        expect(lines).toEqual(range(lines.length).map((line) => line + 1));
      }
      await expect.poll(() => fleet.nodes(), patient).toHaveLength(3);
    },
  );
});
