import { expect, it } from 'vitest';
import { connect } from '../../src/client.js';
import { dial } from '../../src/index.js';
import { collect, dialled, localBoard, plane, served } from '../support/boards.js';
import { codeOf, take } from '../support/mail.js';
import { proxyTo, QUICK_REDIAL } from '../support/proxy.js';
import { bareSocket, hello } from '../support/sockets.js';
import { puppet, tool } from '../support/tools.js';

const node = (name, ...tools) =>
  localBoard({ tools: [tool(name, () => 1), ...tools], limits: { ...QUICK_REDIAL, cancelGraceMs: 1 } });
const nameOf = async (board) => (await board.tools.list())[0].name;

it('keeps one board for a node through its leaving, its return and its restart', async () => {
  const nodes = await plane();
  const seat = await dialled(await node('first'), nodes, 'n');
  const events = nodes.events();
  const { board } = await take(events);
  await seat.close();
  expect(await take(events)).toEqual({ type: 'left', nodeId: 'n', board });
  expect([nodes.list(), await codeOf(nameOf(board))]).toEqual([[], 'DISCONNECTED']);
  gc();
  await dialled(await node('second'), nodes, 'n');
  expect((await take(events)).board).toBe(board);
  expect(await nameOf(board)).toBe('second');
  await nodes.close();
  expect((await collect(events)).map(({ type }) => type)).toEqual(['left']);
});

it.each(['up', 'down'])(
  'lets a new node replace one whose link is %s, which then stays away',
  async (state) => {
    const hand = puppet();
    const nodes = await plane();
    const proxy = await proxyTo(nodes);
    const old = await dialled(await node('old', hand.tool), proxy, 'n');
    const [{ board }] = nodes.list();
    const call = board.calls.start({ tool: 'puppet' });
    await hand.next();
    proxy.down = state === 'down';
    if (proxy.down) proxy.break('cut');
    await dialled(await node('new'), nodes, 'n');
    proxy.down = false;
    expect((await old.closed).code).toBe('REPLACED');
    expect((await call.result).error.code).toBe('DISCONNECTED');
    expect([nodes.list().length, await nameOf(board)]).toEqual([1, 'new']);
  },
);

it('gets its nodes back after a restart', async () => {
  const first = await plane();
  const proxy = await proxyTo(first);
  await dialled(await node('patient'), proxy, 'n');
  const second = await plane({ token: first.token });
  proxy.port = Number(new URL(second.url).port);
  await first.close();
  expect(await nameOf((await take(second.events())).board)).toBe('patient');
});

it('says when a client has reached a plane, a node a host, or the id or token is wrong', async () => {
  const [board, nodes] = [await localBoard(), await plane()];
  const host = await served(board);
  await expect(connect(nodes.url, nodes)).rejects.toThrow('This is a control plane');
  await expect(dial(board, host.url, { token: host.token, nodeId: 'n' })).rejects.toThrow('This is a host');
  expect(await codeOf(dial(board, nodes.url, { token: nodes.token, nodeId: ' ' }))).toBe('INVALID_INPUT');
  expect(await codeOf(dial(board, nodes.url, { token: 'wrong', nodeId: 'n' }))).toBe('UNAUTHORIZED');
  expect(nodes.list()).toEqual([]);
});

it('keeps a node when the hello of an abandoned attempt arrives late', async () => {
  const nodes = await plane();
  await dialled(await node('healthy'), nodes, 'n');
  const { say, frames, socket, closed } = await bareSocket(nodes.url);
  say(hello(nodes.token, { node: { id: 'n', instance: 'abandoned', redial: false } }));
  await expect.poll(() => frames).toEqual([{ t: 'ping' }]);
  socket.close();
  await closed;
  expect(await nameOf(nodes.list()[0].board)).toBe('healthy');
  await nodes.close();
  expect(await collect(nodes.events())).toEqual([]);
});
