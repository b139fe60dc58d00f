import { expect, it, onTestFinished, vi } from 'vitest';
import { shellTools } from '../../src/index.js';
import { localBoard, tempDir } from '../support/boards.js';
import { sh } from '../support/terminals.js';

async function agent() {
  vi.stubEnv('HOME', tempDir());
  onTestFinished(() => void vi.unstubAllEnvs());
  const board = await localBoard({ tools: shellTools() });
  const start = (verb, input, session = 'mine') =>
    board.calls.start({ tool: `terminal_${verb}`, input, session });
  const use = (...args) => start(...args).result.then(({ output, error }) => output ?? error);
  return { board, start, use, id: (await use('open', { cwd: tempDir() })).id };
}

it('runs a command, answers its question, reads the outcome and closes', async () => {
  const { use, id } = await agent();
  expect(await use('run', { id, command: 'echo hi' })).toEqual({
    status: 'done',
    exitCode: 0,
    output: 'hi\n',
    truncated: false,
  });
  const command = 'read -rp "Go $((1+1))? " answer; echo "got $answer"';
  expect(await use('run', { id, command, waitMs: 10 })).toMatchObject({
    status: 'running',
    note: expect.stringContaining('terminal_send'),
  });
  expect(await use('run', { id, command: 'true' })).toEqual({
    code: 'TERMINAL_BUSY',
    message: expect.stringContaining('terminal_read'),
  });
  expect(await use('read', { id, waitFor: 'Go 2?' })).toMatchObject({
    matched: true,
    lastRun: { status: 'running' },
  });
  expect(await use('send', { id, text: 'yes', keys: ['Enter'], waitFor: 'got yes' })).toMatchObject({
    matched: true,
    screen: expect.stringContaining('Go 2? yes\ngot yes'),
  });
  expect(await use('read', { id })).toMatchObject({ lastRun: { status: 'done', exitCode: 0 } });
  expect(await use('close', { id })).toEqual({ closed: id });
  expect(await use('read', {})).toEqual({ terminals: [] });
});

it('types nothing when a key has no name, and says what would do', async () => {
  const { use, id } = await agent();
  expect(await use('send', { id, text: 'typed', keys: ['ls -l'] })).toEqual({
    code: 'INVALID_INPUT',
    message: expect.stringContaining('Put words in text'),
  });
  expect((await use('run', { id, command: 'true' })).exitCode).toBe(0);
  expect((await use('read', { id })).screen).not.toContain('typed');
});

it('interrupts the command of a cancelled run', async () => {
  const { board, start, use, id } = await agent();
  const call = start('run', { id, command: "sh -c 'echo started; exec sleep 600'" });
  await board.terminals.waitFor(id, { pattern: '^started' });
  await call.cancel();
  expect(await use('read', { id })).toMatchObject({ lastRun: { status: 'done', exitCode: 130 } });
});

it.each(['other', ''])(
  "keeps the session %j out of another's terminals, and of a person's",
  async (session) => {
    const { board, use, id } = await agent();
    const persons = await board.terminals.open(sh('cat'));
    for (const verb of ['run', 'send', 'read', 'close']) {
      for (const target of [id, persons.id]) {
        const input = { id: target, command: 'exit', text: 'x', session: 'mine' };
        expect((await use(verb, input, session)).code).toBe('NO_TERMINAL');
      }
    }
    expect(await use('read', {}, session)).toEqual({ terminals: [] });
    expect(await board.terminals.list()).toMatchObject([{ exitCode: null }, { exitCode: null, bytesOut: 0 }]);
  },
);

it('does not take the echo of what it typed for the text that it waits for', async () => {
  const { use, id } = await agent();
  await use('run', { id, command: 'true' });
  const sent = await use('send', { id, text: 'sleep 0.3; echo DONE.', keys: ['Enter'], waitFor: 'DONE.' });
  expect(sent).toMatchObject({ matched: true, screen: expect.stringMatching(/^DONE\.$/m) });
});

it('says when a command has ended the shell', async () => {
  const { use, id } = await agent();
  expect(await use('run', { id, command: 'exit 4' })).toMatchObject({ exitCode: 4, shellExitCode: 4 });
});
