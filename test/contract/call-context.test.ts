import { expect, it, onTestFinished, vi } from 'vitest';
import { localBoard, onEveryTransport } from '../support/boards.js';
import { gist, puppet, tool } from '../support/tools.js';

onEveryTransport("a tool's context", (setUp) => {
  it.each([
    ['a proxy', (ctx) => new Proxy(ctx, {})],
    ['a prototype', (ctx) => Object.create(ctx)],
    ['a spread', (ctx) => ({ ...ctx })],
  ])('works through %s, as middleware passes it on', async (_, wrap) => {
    const wrapped = tool('wrapped', async (_, ctx) => [
      wrap(ctx).signal === ctx.signal,
      await wrap(ctx).emit(1),
    ]);
    const { board } = await setUp({ tools: [wrapped] });
    expect((await board.calls.start({ tool: 'wrapped' }).result).output).toEqual([true, true]);
  });
});

it('lets timers past a tool that emits in a loop, though the date is frozen', async () => {
  const loop = tool('loop', async (_, ctx) => {
    let turned = false;
    setTimeout(() => (turned = true), 1);
    for (let n = 0; n < 500_000 && !turned; n++) await ctx.emit(n);
    return turned;
  });
  const board = await localBoard({ tools: [loop] });
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const call = board.calls.start({ tool: 'loop' });
  expect((await call.result).output).toBe(true);
});

it('gives an event to a reader in process before the event loop turns', async () => {
  const hand = puppet();
  const board = await localBoard({ tools: [hand.tool] });
  const first = board.calls.start({ tool: 'puppet' }).events()[Symbol.asyncIterator]().next();
  const { ctx, finish } = await hand.next();
  await new Promise(setImmediate);
  const turned = new Promise((resolve) => setImmediate(resolve, 'the loop turned'));
  void ctx.progress('about to block');
  expect(await Promise.race([turned, first.then(({ value }) => gist(value))])).toBe('about to block');
  finish();
});
