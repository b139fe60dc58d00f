import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { localBoard, tempDir } from '../support/boards.js';
import { codeOf, range } from '../support/mail.js';
import { needs } from '../support/programs.js';
import { RAW, sh } from '../support/terminals.js';

/** What a tmux server of this test's own shows for a recording. */
function tmuxPlaying(file) {
  const dir = tempDir();
  const env = { PATH: process.env.PATH, LANG: 'C.UTF-8' };
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(dir, 'socket'), ...args], {
      encoding: 'utf8',
      env,
    });
  tmux('new-session', '-d', '-x', '80', '-y', '24', `${RAW} cat ${file}; exec sleep 600`);
  onTestFinished(() => void tmux('kill-server'));
  return () => {
    const [row, col, alt] = tmux('display', '-p', '#{cursor_y} #{cursor_x} #{alternate_on}')
      .split(' ')
      .map(Number);
    return {
      lines: tmux('capture-pane', '-p').split('\n').slice(0, 24),
      cursor: { row, col },
      altScreen: alt === 1,
    };
  };
}

it.skipIf(!['tmux', 'vim', 'less', 'python3'].every(needs)).each([
  [
    'vim --clean -n text',
    'line 3',
    ['5j', 'dd', 'C-d', 'O', 'new 漢字', 'Escape', ':vsplit', 'Enter', ':echo 6*7000', 'Enter'],
    '42000',
  ],
  ['less text', 'line 3', ['Space', 'Space', 'b', '/line 77', 'Enter'], 'line 85'],
  ['python3 -q', '>>>', ['print("wide 漢字\\n" * 30, "x" * 100)', 'Enter', '6 * 7000', 'Enter'], '42000'],
])('agrees with tmux on a recording of `%s`', async (command, started, keys, last) => {
  const { terminals } = await localBoard();
  const cwd = tempDir();
  writeFileSync(
    join(cwd, 'text'),
    range(99)
      .map((n) => `line ${n}\té ${'漢'.repeat(n % 9)}\n`)
      .join(''),
  );
  const env = { ...process.env, HOME: cwd, LANG: 'C.UTF-8', LC_ALL: 'C.UTF-8', TERM: 'xterm-256color' };
  const { id } = await terminals.open(sh(command, { cwd, env, screen: true }));
  await terminals.waitFor(id, { text: started });
  await terminals.keys(id, keys);
  expect((await terminals.waitFor(id, { text: last, quietMs: 200 })).matched).toBe(true);
  writeFileSync(join(cwd, 'recording'), (await terminals.attach(id)).backlog);
  const replay = await terminals.open(sh(`${RAW} cat recording`, { cwd, screen: true }));
  await (await terminals.attach(replay.id)).ended;
  const { lines, cursor, altScreen } = await terminals.screen(replay.id);
  expect(lines.join('\n')).toContain(last);
  await expect.poll(tmuxPlaying(join(cwd, 'recording'))).toEqual({ lines, cursor, altScreen });
});

it("costs only the requests in flight when the emulator's thread dies", async () => {
  const { terminals } = await localBoard();
  const started = once(process, 'worker');
  const { id } = await terminals.open({ commands: true, env: { PATH: process.env.PATH, HOME: tempDir() } });
  const [worker] = await started;
  await terminals.run(id, 'word=kept; echo before');
  await terminals.run(id, 'read -r _; echo after', { waitMs: 0 });
  const waits = [terminals.waitFor(id, { text: 'never' }), terminals.result(id)].map(codeOf);
  await worker.terminate();
  expect(await Promise.all(waits)).toEqual(['INTERNAL', 'INTERNAL']);
  await terminals.keys(id, ['Enter']);
  expect(await terminals.result(id)).toMatchObject({
    exitCode: 0,
    output: expect.stringContaining('after\n'),
  });
  expect((await terminals.run(id, 'echo $word')).output).toBe('kept\n');
  expect((await terminals.screen(id)).lines).toContain('before');
});

it('answers for one screen while another is flooded without end', async () => {
  const { terminals } = await localBoard();
  const flood = await terminals.open(sh('yes flood', { screen: true }));
  await terminals.waitFor(flood.id, { text: 'flood' });
  const { id } = await terminals.open({ commands: true, env: { PATH: process.env.PATH, HOME: tempDir() } });
  for (const n of range(20)) expect((await terminals.run(id, `echo ${n}`)).output).toBe(`${n}\n`);
});
