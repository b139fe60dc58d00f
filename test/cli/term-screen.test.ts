import { expect, it } from 'vitest';
import { connected } from '../support/boards.js';
import { cliWithHost, MAIN } from '../support/cli.js';

it('runs commands, passes on their codes, and follows one that outlasts the wait', async () => {
  const { run } = await cliWithHost();
  const id = (await run(['term', 'new', '--commands'])).stdout.trim();
  expect(await run(['term', 'run', id, 'echo one; sleep 0.4; echo two; (exit 3)'])).toEqual({
    code: 3,
    stdout: 'one\ntwo\n',
    stderr: '',
  });
  expect((await run(['term', 'run', id, 'printf', '<%s>', 'a b'])).stdout).toBe('<a b>');
  expect((await run(['term', 'send', id, 'grep', '-n', 'x'])).code).toBe(2);
  expect((await run(['term', 'run', id, '--wait', '50ms', 'read -rs word; echo "<$word>"'])).code).toBe(124);
  await run(['term', 'keys', id, 'hi', 'Enter']);
  expect(await run(['term', 'run', id])).toEqual({ code: 0, stdout: '<hi>\n', stderr: '' });
});

it('passes Ctrl-C on to the command', async () => {
  const { run, start } = await cliWithHost();
  const id = (await run(['term', 'new', '--commands'])).stdout.trim();
  const running = start(['term', 'run', id, "sh -c 'echo started; exec sleep 600'"]);
  await expect.poll(() => running.stdout).toBe('started\n');
  running.child.kill('SIGINT');
  expect((await running.done).code).toBe(130);
});

it('waits for text, prints the screen, and says why a wait or a run fails', async () => {
  const { run } = await cliWithHost();
  const id = (await run(['term', 'new', 'sh', '-c', "printf 'old\\r\\033[1mnew\\n'; cat"])).stdout.trim();
  expect(await run(['term', 'wait', id, '--text', 'new'])).toEqual({ code: 0, stdout: 'new\n', stderr: '' });
  expect((await run(['term', 'screen', id])).stdout).toBe('new\n');
  expect((await run(['term', 'wait', id, '--text', 'never', '--timeout', '10ms'])).code).toBe(124);
  expect((await run(['term', 'wait', id])).code).toBe(2);
  expect((await run(['term', 'run', id, 'true'])).stderr).toContain('term new --commands');
});

it('repaints on attach what has long left the ring', async () => {
  const { run, server, env } = await cliWithHost();
  const script =
    "printf '\\033[?1049hheader'; yes \"$(printf '\\033[5;1Hbusy\\033[A')\" | head -n 100000; echo end; cat";
  const id = (await run(['term', 'new', 'sh', '-c', script])).stdout.trim();
  await run(['term', 'wait', id, '--text', 'end']);
  const { terminals } = await connected(server);
  const window = await terminals.open({
    shell: process.execPath,
    args: [MAIN, 'term', 'attach', id],
    env,
    screen: true,
  });
  await expect.poll(() => terminals.screen(window.id)).toEqual(await terminals.screen(id));
  expect(await terminals.screen(window.id)).toMatchObject({
    altScreen: true,
    lines: expect.arrayContaining(['header']),
  });
});
