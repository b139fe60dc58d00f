import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { connected, tempDir } from '../support/boards.js';
import { isAlive, launch, ROOT } from '../support/cli.js';
import { needs } from '../support/programs.js';

function demo(...args) {
  const TMPDIR = tempDir();
  const running = launch(process.execPath, ['examples/demo.js', ...args], {
    cwd: ROOT,
    env: { ...process.env, TMPDIR },
  });
  const leftBehind = () => ({
    files: readdirSync(TMPDIR),
    server: isAlive(Number(/pid (\d+)/.exec(running.stdout)[1])),
  });
  return { running, leftBehind };
}

it.skipIf(!needs('chromium'))('does the whole job and leaves nothing behind', async () => {
  const { running, leftBehind } = demo();
  const { code, stdout, stderr } = await running.done;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout.trimEnd().split('\n')).toEqual(
    [
      /^mail +user to coder@\/.*\/site\.\S+: Start the site/,
      /^terminal +\S+ \(pid \d+\) serves http:/,
      /^resume +detached at byte (\d+), resumed at byte \1: GET \/\?visit=1, GET \/\?visit=2, GET \/\?visit=3$/,
      /^cancel +scan gave artifact, artifact, artifact, result; status cancelled, stopped false$/,
      /^ +[1-9]\d* later artifacts were dropped/,
      /^screenshot queued, then drained as image\/png, [1-9]\d+ base64/,
      /^ +0 left in the outbox$/,
      /^reply +coder to user@\.\S+: The site is up/,
      /^closed /,
    ].map((line) => expect.stringMatching(line)),
  );
  expect(leftBehind()).toEqual({ files: [], server: false });
});

it('leaves nothing behind when it is interrupted', async () => {
  const { running, leftBehind } = demo();
  await expect.poll(() => running.stdout).toContain('resume');
  running.child.kill('SIGINT');
  expect(await running.done).toMatchObject({ code: 130, stderr: 'Interrupted.\n' });
  expect(leftBehind()).toEqual({ files: [], server: false });
});

it('with --watch, serves its board and starts once someone is looking', async () => {
  const { running } = demo('--watch');
  await expect.poll(() => running.stdout).toMatch(/^watch +waiting for you to open http:\S+\n$/);
  const { inspector } = await connected({ url: /http:\S+/.exec(running.stdout)[0] });
  await expect.poll(async () => (await inspector.overview()).live.conversation).toEqual({ open: 1 });
  running.child.kill('SIGINT');
  expect((await running.done).code).toBe(130);
});
