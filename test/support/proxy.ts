// A TCP proxy on loopback, in front of a test's own server, that breaks connections on purpose.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** Numbers from 0 to 1, the same for the same seed. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

const FAULTS = {
  cut: (pair) => pair.sockets.map((socket) => socket.destroy()),
  /** Nothing passes, and neither end is told, not even when the other gives up. */
  silence: (pair) => Object.assign(pair, { silent: true }),
  /** Only the dialler is told. */
  halfOpen: (pair) => FAULTS.silence(pair).sockets[0].destroy(),
  stall(pair) {
    for (const socket of pair.sockets) socket.pause();
    setTimeout(() => pair.sockets.map((socket) => socket.resume()), 15);
  },
};

/**
 * `proxy.meddle(bytes, direction, pair)` may give `{ after, fault }`, to pass that many of the bytes and then
 * break. While `proxy.down` is set, new connections are cut at once. `proxy.port` is where it leads.
 */
export async function proxyTo({ url, token }) {
  const pairs = new Set();
  const proxy = {
    token,
    port: Number(new URL(url).port),
    dials: 0,
    faults: 0,
    break(fault, some = pairs) {
      proxy.faults++;
      for (const pair of some) FAULTS[fault](pair);
    },
  };
  const server = createServer({ noDelay: true }, (near) => {
    proxy.dials++;
    if (proxy.down) return near.destroy();
    const far = connect({ host: '127.0.0.1', port: proxy.port, noDelay: true });
    const pair = { sockets: [near, far], passed: 0 };
    pairs.add(pair);
    for (const [from, to, direction] of [
      [near, far, 'out'],
      [far, near, 'back'],
    ]) {
      from.on('error', () => {}).on('close', () => pair.silent || to.end());
      from.on('data', (bytes) => {
        if (pair.silent) return;
        const { after = bytes.length, fault } = proxy.meddle?.(bytes, direction, pair) ?? {};
        pair.passed += bytes.length;
        to.write(fault === 'stall' ? bytes : bytes.subarray(0, after));
        if (fault) proxy.break(fault, [pair]);
      });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    proxy.break('cut');
  });
  return Object.assign(proxy, { url: `ws://127.0.0.1:${server.address().port}/` });
}

/** Breaks each connection at a random byte within its first `bytes`. */
export function atRandom(seed, bytes, faults = ['cut', 'cut', 'halfOpen']) {
  const random = seeded(seed);
  return (chunk, _, pair) => {
    pair.breakAt ??= Math.floor(random() ** 2 * bytes);
    const after = pair.breakAt - pair.passed;
    if (after < chunk.length)
      return { after: Math.max(0, after), fault: faults[Math.floor(random() * faults.length)] };
    return random() < 0.02 ? { fault: 'stall' } : undefined;
  };
}

export const QUICK_REDIAL = { redialMinMs: 1, redialMaxMs: 4 };
