// How long the sender's event loop stalls while four large screenshots go to a client.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sharp from 'sharp';
import { WebSocket } from 'ws';

/** Noise of this side is a PNG of 5 MiB. */
const SIDE = 1322;

/** Raised so that the images go whole, as the peers' do. */
const limits = { modelImageBytes: 6e6, drainBytes: 24e6 };

async function stallOf(scope, { ask }, send) {
  const png = await sharp(randomBytes(SIDE * SIDE * 3), { raw: { width: SIDE, height: SIDE, channels: 3 } })
    .png()
    .toBuffer();
  const path = join(scope.dir, `${crypto.randomUUID()}.png`);
  writeFileSync(path, png);
  return async () => {
    await ask('watchStalls').then(() => sleep(20));
    const blocks = await send(Array(4).fill(path));
    const stall = await sleep(20).then(() => ask('longestStallMs'));
    assert.deepEqual(
      blocks.map(({ data }) => png.equals(Buffer.from(data, 'base64'))),
      Array(4).fill(true),
    );
    return stall;
  };
}

const inline = (way) => async (scope) => {
  const server = await scope.start('inline-images', { way });
  const socket = new WebSocket(server.url);
  await once(socket, 'open');
  scope.defer(() => socket.terminate());
  return stallOf(scope, server, async (paths) => {
    socket.send(JSON.stringify(paths));
    return JSON.parse((await once(socket, 'message'))[0]);
  });
};

export const CASES = [
  {
    name: 'stall for four 5 MiB screenshots',
    unit: 'longest ms',
    goals: [{ to: 'inline JSON.stringify', atMost: 0.1 }, { to: 'inline splicing' }],
    contenders: {
      async callboard(scope) {
        const host = await scope.host({ limits });
        return stallOf(scope, host, async (paths) => {
          await Promise.all(paths.map((path) => host.board.shots.put('s', { path })));
          return (await host.board.shots.drain('s', { provider: 'mcp' })).blocks;
        });
      },
      'inline JSON.stringify': inline('stringify'),
      'inline splicing': inline('splice'),
    },
  },
];
