import { describe, expect, it } from 'vitest';
import { SimulatedClock } from 'xstate';
import { collect, connected, dialled, localBoard, plane, served } from '../support/boards.js';
import { png, RED } from '../support/images.js';
import { codeOf, range, take, withCast } from '../support/mail.js';
import { atRandom, proxyTo, QUICK_REDIAL } from '../support/proxy.js';
import { hashOf, noiseFile, RAW, readAll, readUntil, sh } from '../support/terminals.js';
import { counter, gist, puppet, tool } from '../support/tools.js';

const MiB = 1024 * 1024;

const WAYS = {
  async 'a client that dials'(host, limits) {
    const proxy = await proxyTo(await served(host));
    return { proxy, board: await connected(proxy, { limits }) };
  },
  async 'a node that dials'(host, limits) {
    const nodes = await plane({ limits });
    const proxy = await proxyTo(nodes);
    await dialled(host, proxy, 'node');
    return { proxy, board: nodes.list()[0].board };
  },
};

describe.each(Object.keys(WAYS))('through a proxy, with %s', (way) => {
  async function setUp(options = {}) {
    const limits = { ...QUICK_REDIAL, linkGraceMs: 100_000, ...options.limits };
    const host = await localBoard({ ...options, limits });
    return { host, ...(await WAYS[way](host, limits)) };
  }

  it("keeps a terminal's stream byte-exact across 200 breaks", async () => {
    const { host, board, proxy } = await setUp({ limits: { streamWindowBytes: 64 * 1024 } });
    const { path, bytes } = noiseFile(16 * MiB);
    const { id } = await host.terminals.open(sh(`${RAW} printf .; head -c1 >/dev/null; cat ${path}`));
    const view = await board.terminals.attach(id);
    await readUntil(view, /\./);
    const cuts = atRandom(1, 300_000);
    proxy.meddle = (...args) => (proxy.faults < 200 ? cuts(...args) : undefined);
    await host.terminals.write(id, 'x');
    expect(hashOf(Buffer.concat(await collect(view.output)))).toBe(hashOf(bytes));
    expect([proxy.faults, await view.ended]).toEqual([200, { reason: 'exited', exitCode: 0 }]);
  });

  it('delivers 100,000 artifacts once each, in order, across 200 breaks, with one result last', async () => {
    const state = { runs: 0 };
    const count = tool('count', (input, ctx) => ++state.runs && counter.run(input, ctx));
    const { board, proxy } = await setUp({ tools: [count], limits: { streamWindowBytes: 64 * 1024 } });
    const cuts = atRandom(2, 150_000);
    proxy.meddle = (...args) => (proxy.faults < 200 ? cuts(...args) : undefined);
    const seen = (await collect(board.calls.start({ tool: 'count', input: { to: 100_000 } }).events())).map(
      gist,
    );
    expect(seen.join()).toBe([...range(100_000).map((n) => n + 1), 'ok'].join());
    expect([proxy.faults, state.runs]).toEqual([200, 1]);
  });

  it('runs the tool once, wherever in the start or the result a break falls', async () => {
    const runs = [];
    const once = tool('once', async ({ n }, ctx) => (await ctx.emit('only')) && runs.push(n));
    const { board, proxy } = await setUp({ tools: [once] });
    for (const n of range(60)) {
      let left = n * 10;
      proxy.meddle = ({ length }) => {
        if (left >= length) return void (left -= length);
        proxy.meddle = undefined;
        return { after: left, fault: n % 2 ? 'cut' : 'halfOpen' };
      };
      const events = await collect(board.calls.start({ tool: 'once', input: { n } }).events());
      expect(events.map(gist)).toEqual(['only', 'ok']);
    }
    expect(runs).toEqual(range(60));
    expect(proxy.faults).toBeGreaterThan(40);
  });

  /** Resolves once the caller knows, which a request that was in flight shows. */
  async function takeDown(proxy, board) {
    const inFlight = codeOf(board.tools.list());
    proxy.down = true;
    proxy.break('cut');
    expect(await inFlight).toBe('DISCONNECTED');
  }

  it('carries out a cancel made while it was down, when it returns', async () => {
    const hand = puppet();
    const { board, proxy } = await setUp({ tools: [hand.tool] });
    const call = board.calls.start({ tool: 'puppet' });
    const events = collect(call.events());
    const { ctx, finish } = await hand.next();
    ctx.signal.addEventListener('abort', finish);
    await takeDown(proxy, board);
    void call.cancel('While down.');
    await ctx.emit('in flight');
    expect(ctx.signal.aborted).toBe(false);
    proxy.down = false;
    expect((await events).map(gist)).toEqual(['CANCELLED']);
    expect((await call.result).error.message).toBe('While down.');
  });

  it('past the grace cancels calls, releases leases and leaves terminals, and works again afterwards', async () => {
    const hand = puppet();
    const { host, board, proxy } = await setUp({
      tools: [hand.tool],
      limits: { linkGraceMs: 50, cancelGraceMs: 1 },
    });
    await (await withCast(host)).send({ from: 'Ada', to: 'coder@/w', body: 'Leased' });
    await host.shots.put('s', { bytes: await png(RED) });
    await take(board.mail.receive('coder'));
    const turn = await board.turns.prepare({ session: 's' });
    const { id } = await board.terminals.open(sh('cat'));
    const view = await board.terminals.attach(id);
    const streams = range(2).map(() => collect(board.calls.start({ tool: 'puppet' }).events()));
    await hand.next().then(hand.next);
    await takeDown(proxy, board);

    expect((await Promise.all(streams)).map((events) => events.map(gist))).toEqual([
      ['DISCONNECTED'],
      ['DISCONNECTED'],
    ]);
    expect([await view.ended, await codeOf(readAll(view))]).toEqual([
      { reason: 'disconnected', exitCode: null },
      'DISCONNECTED',
    ]);
    await expect
      .poll(async () => (await host.calls.list()).map(({ result }) => result?.status))
      .toEqual(['cancelled', 'cancelled']);
    expect((await take(host.mail.receive('coder'))).body).toBe('Leased');
    expect([await host.shots.pending('s'), await codeOf(turn.commit())]).toEqual([1, 'TURN_EXPIRED']);
    proxy.down = false;
    await expect.poll(() => board.terminals.list()).toMatchObject([{ id, exitCode: null, attached: 0 }]);
  });

  it("takes a silent peer's hold on the size away, and after the grace its slot", async () => {
    const clock = new SimulatedClock();
    const { host, board, proxy } = await setUp({ clock, limits: { viewersPerTerminal: 2 } });
    const { id } = await host.terminals.open(sh('cat'));
    await host.terminals.attach(id, { cols: 100, rows: 40 });
    await board.terminals.attach(id, { cols: 50, rows: 10 });
    proxy.down = true;
    proxy.break('silence');
    for (const _ of range(2)) clock.increment(10_000);
    expect(await host.terminals.get(id)).toMatchObject({ cols: 100, rows: 40, attached: 2 });
    clock.increment(100_000);
    expect((await host.terminals.attach(id)).cols).toBe(100);
  });

  it('lets echoes, cancels and pings past a flood and a stalled stream', async () => {
    const clock = new SimulatedClock();
    const { host, board, proxy } = await setUp({ tools: [counter], clock });
    const flood = await board.terminals.attach((await board.terminals.open(sh('yes'))).id);
    const read = { bytes: 0 };
    const flooding = (async () => {
      for await (const { length } of flood.output) read.bytes += length;
    })();
    const stalled = board.calls.start({ tool: 'count', input: { to: 1e9, pad: 1000 } });
    stalled.events();
    await expect.poll(() => read.bytes).toBeGreaterThan(2 * MiB);
    const echo = await board.terminals.attach((await board.terminals.open(sh('cat'))).id);
    for (const n of range(5)) {
      // The host pings, and would drop the link at the next step if it heard nothing.
      clock.increment(10_000);
      await echo.write(`key${n}`);
      await readUntil(echo, new RegExp(`${n}`));
    }
    await stalled.cancel();
    expect((await stalled.result).status).toBe('cancelled');
    expect(proxy.dials).toBe(1);
    await flood.detach().then(() => flooding);
    await host.close();
  });
});

it('knows a restarted host for a new one, and reruns nothing on it', async () => {
  const [before, after] = [puppet(), puppet()];
  const start = async (hand) =>
    served(await localBoard({ tools: [hand.tool], limits: { cancelGraceMs: 1 } }), { token: 'same' });
  const proxy = await proxyTo(await start(before));
  const board = await connected(proxy, { limits: { ...QUICK_REDIAL, linkGraceMs: 100_000 } });
  const call = board.calls.start({ tool: 'puppet' });
  await before.next();
  proxy.port = Number(new URL((await start(after)).url).port);
  proxy.break('cut');
  expect((await call.result).error).toEqual({
    code: 'DISCONNECTED',
    message: expect.stringContaining('restarted'),
  });
  expect([await board.calls.list(), after.counts.runs]).toEqual([[], 0]);
});

it('does not try a refused token again', async () => {
  const clock = new SimulatedClock();
  const proxy = await proxyTo(await served(await localBoard()));
  const ups = [];
  const board = await connected(proxy, { clock, onChange: (up) => ups.push(up) });
  proxy.port = Number(new URL((await served(await localBoard())).url).port);
  proxy.break('cut');
  await expect.poll(() => ups).toEqual([true, false]);
  clock.increment(100);
  await expect(board.tools.list()).rejects.toThrow('The token was refused');
  expect([proxy.dials, clock.timeouts.size]).toEqual([2, 0]);
});

it('has the host let go of work that it gave up on while the welcome was on its way', async () => {
  const clock = new SimulatedClock();
  const hand = puppet();
  const host = await localBoard({ tools: [hand.tool], limits: { cancelGraceMs: 1, linkGraceMs: 100_000 } });
  const proxy = await proxyTo(await served(host));
  const ups = [];
  const board = await connected(proxy, {
    clock,
    limits: { handshakeMs: 1e6 },
    onChange: (up) => ups.push(up),
  });
  const call = board.calls.start({ tool: 'puppet' });
  await hand.next();
  proxy.meddle = (bytes) => void (bytes.includes('welcome') && clock.increment(100_000));
  proxy.break('cut');
  await expect.poll(() => ups).toEqual([true, false]);
  clock.increment(100);
  expect((await call.result).error.code).toBe('DISCONNECTED');
  await expect.poll(async () => (await host.calls.get(call.id)).result?.status).toBe('cancelled');
});

it('heals although onChange throws, and with reconnect off is let go at once', async () => {
  const hand = puppet();
  const proxy = await proxyTo(
    await served(await localBoard({ tools: [hand.tool], limits: { cancelGraceMs: 1, linkGraceMs: 1e6 } })),
  );
  const healer = await connected(proxy, { limits: QUICK_REDIAL, onChange: () => JSON.parse('{') });
  (await connected(proxy, { reconnect: false })).calls.start({ tool: 'puppet' });
  await hand.next();
  proxy.break('cut');
  await expect.poll(() => healer.calls.list()).toMatchObject([{ result: { status: 'cancelled' } }]);
});

it('lets a large result that was given leave before the server closes', async () => {
  const host = await localBoard({ tools: [tool('large', () => 'x'.repeat(3 * MiB))] });
  const server = await served(host);
  const results = await host.calls.watch();
  const call = (await connected(server)).calls.start({ tool: 'large' });
  await take(results).then(server.close);
  expect((await call.result).output).toHaveLength(3 * MiB);
});
