import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { connected, tempDir } from '../support/boards.js';
import { cliWithHost, isAlive, MAIN } from '../support/cli.js';

async function setUp() {
  const tool = await cliWithHost();
  const { mail } = await connected(tool.server);
  await mail.register({ name: 'ann', kind: 'human' });
  async function watch(name, command, ...flags) {
    const watcher = tool.start(['mail', 'watch', name, '--exec', command, ...flags]);
    await expect.poll(() => watcher.stderr).toContain('Watching');
    return watcher;
  }
  const inbox = mail.receive('ann');
  async function answer() {
    const { value } = await inbox.next();
    await value.ack();
    return value;
  }
  return { tool, mail, watch, answer };
}

it('lets two agents and a person finish a task in one conversation and one directory', async () => {
  const { mail, watch, answer } = await setUp();
  const repo = tempDir();
  const send = (to) =>
    `"${process.execPath}" "${MAIN}" mail send "${to}@.$CALLBOARD_MAIL_CONVERSATION" --from coder >/dev/null`;
  await watch('reviewer', 'echo "approved $(cat work.txt) in $PWD"');
  await watch(
    'coder',
    `if [ $CALLBOARD_MAIL_FROM = ann ]; then cat > work.txt; echo review | ${send('reviewer')}; else ${send('ann')}; fi`,
  );
  const { conversation } = await mail.send({
    from: 'ann',
    to: { name: 'coder', path: repo },
    body: '$(the `task`)',
  });

  expect((await answer()).body).toBe(`approved $(the \`task\`) in ${repo}`);
  const thread = await mail.thread(conversation);
  expect(thread.map(({ from, to, toWorkspace }) => [from, to, toWorkspace])).toEqual([
    ['ann', 'coder', repo],
    ['coder', 'reviewer', repo],
    ['reviewer', 'coder', repo],
    ['coder', 'ann', ''],
  ]);
  await expect.poll(() => mail.pending({ name: 'coder' })).toEqual([]);
  expect(await mail.conversations()).toMatchObject([{ messages: 4 }]);
});

it('tries again after a failure, and tells the sender when it gives up', async () => {
  const { mail, watch, answer } = await setUp();
  await watch(
    'coder',
    '[ $CALLBOARD_MAIL_ATTEMPT = "$(cat)" ] || { echo half; echo oops >&2; exit 7; }; echo fine',
    '--backoff',
    '10ms',
  );
  const to = { name: 'coder', path: tempDir() };
  for (const body of ['2', 'never']) await mail.send({ from: 'ann', to, body });
  await mail.send({ from: 'ann', to: { name: 'coder', path: join(to.path, 'missing') }, body: '1' });
  expect([(await answer()).body, (await answer()).body, (await answer()).body]).toEqual([
    'fine',
    'coder could not handle this message, and gave up after 3 attempts: its command exited with 7.\n\nhalf\noops',
    expect.stringContaining('does not exist'),
  ]);
  await expect.poll(() => mail.pending({ name: 'coder' })).toEqual([]);
});

it('warns of a missing workspace, and uses one directory for each conversation', async () => {
  const { tool, mail, watch, answer } = await setUp();
  const watcher = await watch('coder', 'pwd');
  const places = [];
  for (const alias of ['one', 'one', 'two']) {
    await mail.send({ from: 'ann', to: 'coder', alias, body: 'Where?' });
    places.push((await answer()).body);
  }
  expect(places).toEqual(['one', 'one', 'two'].map((alias) => join(tool.dataDir, 'workspaces', alias)));
  expect(watcher.stderr).toContain('has no workspace');
});

it('ends its command when it is stopped, and leaves the message for the next watcher', async () => {
  const { mail, watch, answer } = await setUp();
  const repo = tempDir();
  const watcher = await watch('coder', 'echo $$ > draft; mv draft pid; exec sleep 600');
  await mail.send({ from: 'ann', to: { name: 'coder', path: repo }, body: 'Again' });
  await expect.poll(() => existsSync(join(repo, 'pid'))).toBe(true);
  watcher.child.kill('SIGTERM');
  expect((await watcher.done).code).toBe(0);
  expect(isAlive(Number(readFileSync(join(repo, 'pid'), 'utf8')))).toBe(false);
  await watch('coder', 'cat');
  expect((await answer()).body).toBe('Again');
});

it('finds ./a-script where it was started, and reports what a failing one printed', async () => {
  const { tool, mail, watch, answer } = await setUp();
  writeFileSync(join(tool.home, 'agent.sh'), '#!/bin/sh\necho the reason; exit 3\n', { mode: 0o755 });
  await watch('coder', './agent.sh', '--attempts', '1');
  await mail.send({ from: 'ann', to: { name: 'coder', path: tempDir() }, body: 'Go.' });
  expect((await answer()).body).toMatch(/exited with 3\.\n\nthe reason$/);
});
