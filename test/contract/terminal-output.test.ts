import { readFileSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { collect, onEveryTransport, tempDir } from '../support/boards.js';
import { codeOf, range } from '../support/mail.js';
import { hashOf, noiseFile, RAW, readAll, readUntil, sh, textOf } from '../support/terminals.js';

const MiB = 1024 * 1024;

/** Holds the event loop for 5 ms of every turn, until the test ends. */
function keepLoopBusy() {
  const cell = new Int32Array(new SharedArrayBuffer(4));
  const timer = setInterval(() => Atomics.wait(cell, 0, 0, 5), 0);
  onTestFinished(() => clearInterval(timer));
}

/** A program that prints `then` once it is sent a byte, so that viewers can attach first. */
async function armed(board, then) {
  const { id } = await board.terminals.open(sh(`${RAW} printf .; head -c1 >/dev/null; ${then}`));
  await expect.poll(async () => (await board.terminals.get(id)).bytesOut).toBe(1);
  return { id, go: () => board.terminals.write(id, 'x') };
}

onEveryTransport("a terminal's output", (setUp) => {
  it.each(['a prompt reader', 'a busy event loop', 'a reader that starts after the exit'])(
    'ends with every byte of a binary file, 100 times of 100, with %s',
    async (condition) => {
      const { board } = await setUp();
      const { path, bytes } = noiseFile(200_000);
      if (condition.includes('busy')) keepLoopBusy();
      async function once() {
        const { id } = await board.terminals.open(sh(`${RAW} exec cat ${path}`, { forwardEnv: [] }));
        const view = await board.terminals.attach(id);
        if (condition.includes('after')) await view.ended;
        return hashOf(await readAll(view));
      }
      const seen = [];
      for (const _ of range(10)) seen.push(...(await Promise.all(range(10).map(once))));
      expect(seen).toEqual(Array(100).fill(hashOf(bytes)));
    },
  );

  it('is exact for viewers that attach at scattered offsets during a flood', async () => {
    const { board } = await setUp({ limits: { ringBytes: 32 * MiB, lagBytes: 32 * MiB } });
    const { path, bytes } = noiseFile(12 * MiB);
    const stream = Buffer.concat([Buffer.from('.'), bytes]);
    const { id, go } = await armed(board, `cat ${path}`);
    const pacer = await board.terminals.attach(id);
    await go();
    const joiners = [];
    let read = 0;
    for await (const chunk of pacer.output) {
      read += chunk.length;
      if (read < (joiners.length + 1) * MiB) continue;
      const since = bytes.readUInt32BE(joiners.length * 4) % read;
      joiners.push(board.terminals.attach(id, { since }).then(async (view) => [since, await readAll(view)]));
    }
    expect(joiners).toHaveLength(12);
    for (const [since, seen] of await Promise.all(joiners)) {
      expect(hashOf(seen)).toBe(hashOf(stream.subarray(since)));
    }
  });

  it('lets a viewer that never reads go as lagged, while 64 MB reach the others in flat memory', async () => {
    const { board } = await setUp();
    const { id, go } = await armed(board, `head -c ${64 * MiB} /dev/zero`);
    const [stuck, ...readers] = await Promise.all(range(3).map(() => board.terminals.attach(id)));
    const held = () => {
      gc();
      return process.memoryUsage().arrayBuffers;
    };
    const before = held();
    let most = 0;
    await go();
    const totals = readers.map(async (view) => {
      let total = 0;
      for await (const { length } of view.output) {
        if (Math.floor((total + length) / (8 * MiB)) > Math.floor(total / (8 * MiB)))
          most = Math.max(most, held());
        total += length;
      }
      return total;
    });
    expect(await Promise.all(totals)).toEqual([64 * MiB, 64 * MiB]);
    expect(await stuck.ended).toEqual({ reason: 'lagged', exitCode: null });
    expect(await codeOf(collect(stuck.output))).toBe('LAGGED');
    expect(most - before).toBeLessThan(32 * MiB);
  });

  it('pauses the program for its only viewer, and lets that viewer go if it takes nothing', async () => {
    const { board } = await setUp({ limits: { stallMs: 50 } });
    const { id, go } = await armed(board, `head -c ${6 * MiB} /dev/zero`);
    const view = await board.terminals.attach(id);
    await go();
    // Less than `lagBytes` is printed, so only the stall can end the view.
    expect(await view.ended).toEqual({ reason: 'lagged', exitCode: null });
    await expect.poll(() => board.terminals.get(id)).toMatchObject({ exitCode: 0, bytesOut: 6 * MiB + 1 });
  });

  it('loses nothing for a reader that is slower than the program', async () => {
    const { board } = await setUp({ limits: { pauseBytes: 64 * 1024, lagBytes: MiB, stallMs: 60_000 } });
    const { path, bytes } = noiseFile(6 * MiB);
    const { id, go } = await armed(board, `cat ${path}`);
    const view = await board.terminals.attach(id);
    await go();
    const chunks = [];
    for await (const chunk of view.output) {
      chunks.push(chunk);
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
    expect(hashOf(Buffer.concat(chunks))).toBe(hashOf(bytes));
  });

  it('replays from the oldest byte kept, says so, and refuses an offset from the future', async () => {
    const { board } = await setUp({ limits: { ringBytes: 4 } });
    const { id } = await board.terminals.open(sh('printf 0123456789'));
    await expect.poll(() => board.terminals.get(id)).toMatchObject({ exitCode: 0 });
    const headOf = async (since) => {
      const { backlog, since: from, truncated, offset } = await board.terminals.attach(id, { since });
      return { backlog: textOf(backlog), since: from, truncated, offset };
    };
    expect(await headOf(0)).toEqual({ backlog: '6789', since: 6, truncated: true, offset: 10 });
    expect(await headOf(8)).toEqual({ backlog: '89', since: 8, truncated: false, offset: 10 });
    expect(await headOf(10)).toEqual({ backlog: '', since: 10, truncated: false, offset: 10 });
    expect(await codeOf(headOf(11))).toBe('INVALID_INPUT');
  });

  it('carries on while nobody views it, and resumes without a gap', async () => {
    const { board } = await setUp();
    const { id } = await board.terminals.open(sh(`${RAW} printf ready; cat`));
    const first = await board.terminals.attach(id);
    await readUntil(first, /ready/);
    await first.detach();
    expect(await first.ended).toEqual({ reason: 'detached', exitCode: null });
    await board.terminals.write(id, 'unseen');
    expect(await readUntil(await board.terminals.attach(id, { since: 5 }), /unseen/)).toBe('unseen');
  });

  it('delivers input larger than every buffer, byte for byte', async () => {
    const { board } = await setUp();
    const { bytes } = noiseFile(6 * MiB);
    const copy = join(tempDir(), 'copy');
    const { id } = await board.terminals.open(sh(`${RAW} printf ready; head -c ${bytes.length} >${copy}`));
    const view = await board.terminals.attach(id);
    await readUntil(view, /ready/);
    await view.write(bytes);
    await view.ended;
    expect(hashOf(readFileSync(copy))).toBe(hashOf(bytes));
  });

  it('resolves a write only once it is within the bound, and refuses one beyond the overflow', async () => {
    const { board } = await setUp({ limits: { inputBytes: 1000, inputOverflowBytes: MiB } });
    const { id } = await board.terminals.open(sh(`${RAW} printf ready; exec sleep 600`));
    await readUntil(await board.terminals.attach(id), /ready/);
    const unread = codeOf(board.terminals.write(id, 'x'.repeat(MiB / 2)));
    expect(await codeOf(board.terminals.write(id, 'x'.repeat(MiB)))).toBe('OVERFLOW');
    await board.terminals.close(id);
    expect(await unread).toBe('TERMINAL_EXITED');
  });

  it('sends input and resizes that race the exit nowhere else', async () => {
    const { board } = await setUp();
    const bystander = join(tempDir(), 'bystander');
    writeFileSync(bystander, '');
    for (const _ of range(20)) {
      const { id } = await board.terminals.open(sh(`${RAW} head -c1 >/dev/null`));
      const view = await board.terminals.attach(id);
      const racing = range(8).flatMap((n) => [
        view.write(new Uint8Array(65_536).fill(97)),
        view.resize(40 + n, 9),
      ]);
      await view.ended;
      // These take the descriptor numbers that the terminal has just freed.
      const files = await Promise.all(range(4).map(() => open(bystander, 'a')));
      racing.push(view.write('late'), view.resize(50, 50));
      const codes = await Promise.all(racing.map(codeOf));
      expect(codes.filter((code) => ![undefined, 'TERMINAL_EXITED', 'CLOSED'].includes(code))).toEqual([]);
      await Promise.all(files.map((file) => file.close()));
    }
    expect(readFileSync(bystander, 'utf8')).toBe('');
  });

  it('comes in chunks that own their memory, so that each can be transferred', async () => {
    const { board } = await setUp();
    const { path, bytes } = noiseFile(500_000);
    const { id, go } = await armed(board, `cat ${path}`);
    const view = await board.terminals.attach(id);
    await go();
    const moved = (await collect(view.output)).map((chunk) =>
      structuredClone(chunk, { transfer: [chunk.buffer] }),
    );
    expect(hashOf(Buffer.concat(moved))).toBe(hashOf(bytes));
  });
});
