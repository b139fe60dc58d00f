import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { cliWithHost, isAlive } from '../support/cli.js';

it('opens, types into, replays and kills a terminal, by a short id', async () => {
  const { run, json, home } = await cliWithHost();
  const script = 'read a; read b; echo "$a+$b in $PWD"; exit 4';
  const id = (await run(['term', 'new', 'sh', '-c', script])).stdout.trim();
  await run(['term', 'send', id.slice(0, -2), 'one', 'two']);
  await run(['term', 'send', '-n', id, 'thr']);
  await run(['term', 'send', id], { input: 'ee\n' });
  const stdout = `one two\r\nthree\r\none two+three in ${home}\r\n`;
  expect(await run(['term', 'attach', id])).toEqual({ code: 4, stdout, stderr: '' });
  expect((await run(['term', 'attach', id, '--since', '9'])).stdout).toBe(stdout.slice(9));
  expect((await run(['term', 'ls'])).stdout).toMatch(new RegExp(`^${id} +exited 4 `, 'm'));
  expect(await run(['term', 'kill', id])).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(await json(['term', 'ls'])).toEqual([]);
});

it('kills nothing when an id is ambiguous, empty or unknown', async () => {
  const { run, json } = await cliWithHost();
  const [a, b] = [await json(['term', 'new', 'cat']), await json(['term', 'new', 'cat'])];
  expect((await run(['term', 'kill', a.id[0]])).stderr).toContain('fits 2 terminals');
  expect((await run(['term', 'kill', ''])).stderr).toContain('(NO_TERMINAL)');
  expect((await run(['term', 'kill', a.id, 'unknown'])).stderr).toContain('(NO_TERMINAL)');
  expect(await json(['term', 'ls'])).toHaveLength(2);
  await run(['term', 'kill', a.id, b.id]);
  await expect.poll(() => [isAlive(a.pid), isAlive(b.pid)]).toEqual([false, false]);
});

it('makes a directory absolute, and shows its control characters as escapes', async () => {
  const { run, json, home } = await cliWithHost();
  const name = 'a\x1b[2J\nb';
  mkdirSync(join(home, name));
  expect((await json(['term', 'new', '--cwd', name])).cwd).toBe(join(home, name));
  expect((await run(['term', 'ls'])).stdout).toContain(`${home}/a\\u001b[2J\\nb\n`);
});
