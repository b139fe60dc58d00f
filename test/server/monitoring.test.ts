import { expect, it } from 'vitest';
import { localBoard, served } from '../support/boards.js';
import { sh } from '../support/terminals.js';
import { tool } from '../support/tools.js';

async function setUp() {
  const board = await localBoard({ tools: [tool('quick', () => 1)] });
  const { pageUrl, token } = await served(board);
  return { board, token, get: (path, headers) => fetch(new URL(path, pageUrl), { headers }) };
}

it('is healthy, to anyone, until the board closes', async () => {
  const { board, get } = await setUp();
  expect((await get('/healthz')).status).toBe(200);
  await board.close();
  expect((await get('/healthz')).status).toBe(503);
});

it('gives metrics only for the token', async () => {
  const { board, token, get } = await setUp();
  await board.terminals.open(sh('cat'));
  await board.calls.start({ tool: 'quick', id: 'c' }).result;
  await board.calls.publish('c', 'late');
  expect((await get('/metrics')).status).toBe(401);
  const lines = (await (await get('/metrics', { authorization: `Bearer ${token}` })).text())
    .trimEnd()
    .split('\n');
  expect(lines).toEqual(
    expect.arrayContaining([
      'callboard_actors{kind="terminal",state="running"} 1',
      'callboard_actors{kind="call",state="running"} 0',
      'callboard_call_results_total{status="ok"} 1',
      'callboard_late_events_total{when="afterResult"} 1',
    ]),
  );
  expect(
    lines.filter((line) => !/^# (HELP|TYPE) \w+ .+$|^\w+(\{(\w+="\w+",?)+\})? [\d.]+$/.test(line)),
  ).toEqual([]);
});
