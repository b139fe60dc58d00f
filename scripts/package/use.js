// Runs beside an installed package: its command, page, threads, store and other entry points.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'callboard/client';

const host = spawn(
  'node_modules/.bin/callboard',
  ['serve', '--json', '--data-dir', 'data', '--log-level', 'warn'],
  { stdio: ['ignore', 'pipe', 'inherit'] },
);
try {
  const { pageUrl } = JSON.parse((await once(host.stdout, 'data'))[0]);
  for (const path of ['/', '/page.js', '/page.css'])
    assert.equal((await fetch(new URL(path, pageUrl))).status, 200);

  const board = await connect(pageUrl);
  const bytes = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>');
  await board.shots.put('s', { bytes });
  assert.equal((await board.shots.drain('s')).blocks[0].type, 'image');
  const { id } = await board.terminals.open({ shell: 'echo', args: ['shown'] });
  assert((await board.terminals.waitFor(id, { text: 'shown' })).matched);
  assert.equal((await board.mail.register({ name: 'coder', kind: 'agent' })).name, 'coder');
  await board.close();
  for (const entry of ['machines', 'testing', 'fleet'])
    assert(Object.keys(await import(`callboard/${entry}`)).length > 0);
} finally {
  host.kill();
  await once(host, 'exit');
}
