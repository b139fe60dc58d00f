import { expect, it } from 'vitest';
import { connect } from '../src/client.js';
import { connectFleet, joinFleet } from '../src/fleet/index.js';
import { acceptNodes, dial, serve } from '../src/index.js';
import { connected, localBoard, served } from './support/boards.js';

const mail = { from: 'me', to: 'coder', body: 'Hello.' };
const failure = async ({ result }) => Promise.reject((await result).error);

it.each([
  ['tsl', 'tls', (board, given) => serve(board, given)],
  ['tlsCert', 'tls', (board, given) => serve(board, given)],
  ['cert', 'tls', (_, given) => acceptNodes(given)],
  ['tokn', 'token', (_, given) => acceptNodes(given)],
  ['allowOrigins', 'origins', (board, given) => serve(board, given)],
  ['reconect', 'reconnect', async (board, given) => connect((await served(board)).url, given)],
  ['ca', 'tls', async (board, given) => dial(board, (await served(board)).url, { nodeId: 'a', ...given })],
  ['label', 'labels', (board, given) => joinFleet(board, { nodeId: 'a', ...given })],
  ['limit', 'limits', (_, given) => connectFleet(given)],
  ['conversation', 'alias', (board, given) => board.mail.send({ ...mail, ...given })],
  ['alias', 'conversation', (board, given) => board.mail.pending({ name: 'coder', ...given })],
  ['callId', 'id', (board, given) => failure(board.calls.start({ tool: 'any', ...given }))],
  ['program', 'shell', (board, given) => board.terminals.open(given)],
])('refuses the option %s, which was meant to be %s', async (typed, meant, use) => {
  await expect(use(await localBoard(), { [typed]: 'x' })).rejects.toMatchObject({
    code: 'INVALID_INPUT',
    message: expect.stringContaining(`has no option "${typed}". Did you mean "${meant}"`),
  });
});

it('takes a server as the options of connect', async () => {
  const server = await served(await localBoard());
  expect(await (await connected(server, server)).terminals.list()).toEqual([]);
});
