import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { SimulatedClock } from 'xstate';
import { collect, onEveryTransport, tempDir } from '../support/boards.js';
import { codeOf, refusal } from '../support/mail.js';
import { outputOf, RAW, readAll, readUntil, sh, stillRunning, textOf } from '../support/terminals.js';

const BASH = { shell: 'bash', args: ['--norc', '-i'], env: { PATH: process.env.PATH, PS1: '$ ' } };

function stubEnv(values) {
  for (const [name, value] of Object.entries(values)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

onEveryTransport('a terminal', (setUp) => {
  it("is the user's login shell at 80x24 by default", async () => {
    stubEnv({ SHELL: '/bin/sh', HOME: tempDir() });
    const { board } = await setUp();
    const cwd = tempDir();
    const info = await board.terminals.open({ cwd, kind: 'workspace' });
    expect(info).toEqual({
      id: expect.any(String),
      cwd,
      kind: 'workspace',
      shell: '/bin/sh',
      session: '',
      createdAt: expect.any(Number),
      cols: 80,
      rows: 24,
      attached: 0,
      pid: expect.any(Number),
      exitCode: null,
      foreground: false,
      bytesOut: expect.any(Number),
    });
    await board.terminals.write(info.id, 'echo "<$(ps -o args= -p $$)> <$(stty size)> <$PWD>"; exit\n');
    expect(textOf(await readAll(await board.terminals.attach(info.id)))).toContain(
      `</bin/sh -l> <24 80> <${cwd}>`,
    );
  });

  it('is refused, before anything starts, for a missing shell or cwd or a cwd outside the roots', async () => {
    const [root, outside] = [tempDir(), tempDir()];
    symlinkSync(outside, join(root, 'way-out'));
    mkdirSync(`${root}/inside`);
    const { board } = await setUp({ roots: [root] });
    const wrong = [
      { shell: '/no/shell' },
      { cwd: `${root}/gone` },
      { cwd: outside },
      { cwd: `${root}/way-out` },
    ];
    for (const options of [...wrong, { cwd: 'relative' }]) {
      expect(await refusal(board.terminals.open(options))).toEqual({
        code: 'INVALID_INPUT',
        message: expect.stringContaining(Object.values(options)[0]),
      });
    }
    expect(await board.terminals.list()).toEqual([]);
    expect(await outputOf(board, sh('pwd', { cwd: `${root}/inside` }))).toBe(`${root}/inside\r\n`);
  });

  it('gets exactly the env that it is given, with TERM, PWD and the forwarded names', async () => {
    stubEnv({ SSH_AUTH_SOCK: '/run/agent', OTHER: 'host' });
    const { board } = await setUp();
    const cwd = tempDir();
    const envOf = async (options) =>
      (await outputOf(board, { shell: '/usr/bin/env', cwd, ...options })).trim().split('\r\n').sort();
    const added = [`PWD=${cwd}`, 'SSH_AUTH_SOCK=/run/agent', 'TERM=xterm-256color'];
    expect(await envOf({ env: { A: '1', B: undefined } })).toEqual(['A=1', ...added]);
    expect(await envOf({ env: { TERM: 'vt100' }, forwardEnv: [] })).toEqual([`PWD=${cwd}`, 'TERM=vt100']);
    expect(await envOf({ env: { SSH_AUTH_SOCK: 'mine' } })).toContain('SSH_AUTH_SOCK=mine');
  });

  it("inherits the host's env without its secrets or its own terminal's settings", async () => {
    stubEnv({ KEPT: 'yes', CALLBOARD_TOKEN: 'secret', TERM: 'dumb', COLUMNS: '7', TMUX: 'outer' });
    const { board } = await setUp();
    const script = 'echo "$KEPT,$CALLBOARD_TOKEN,$TERM,$COLUMNS,$TMUX"';
    expect(await outputOf(board, sh(script))).toBe('yes,,xterm-256color,,\r\n');
  });

  it.each([
    ['exit 3', 3],
    ['kill -KILL $$', 137],
  ])('stays listed and replayable after `%s`, with the code %i', async (ending, exitCode) => {
    const { board } = await setUp();
    const { id } = await board.terminals.open(sh(`printf last; ${ending}`));
    await (await board.terminals.attach(id)).ended;
    const late = await board.terminals.attach(id);
    expect(textOf(await readAll(late))).toBe('last');
    expect(await late.ended).toEqual({ reason: 'exited', exitCode });
    expect(await board.terminals.list()).toMatchObject([{ id, exitCode, attached: 0 }]);
    expect(await codeOf(board.terminals.write(id, 'x'))).toBe('TERMINAL_EXITED');
  });

  it('is forgotten when exited ones grow too many or too old', async () => {
    const clock = new SimulatedClock();
    const { board } = await setUp({ clock, limits: { exitedTerminals: 2, exitedTerminalMs: 1000 } });
    for (const kind of ['a', 'b', 'c']) await outputOf(board, sh('true', { kind }));
    expect((await board.terminals.list()).map(({ kind }) => kind)).toEqual(['b', 'c']);
    clock.increment(1000);
    expect(await board.terminals.list()).toEqual([]);
  });

  it('names the limit or the id that refuses a request', async () => {
    const { board } = await setUp({ limits: { viewersPerTerminal: 1, terminals: 1 } });
    const { id } = await board.terminals.open(sh('cat'));
    const view = await board.terminals.attach(id, { readOnly: true });
    expect(await codeOf(view.write('x'))).toBe('READ_ONLY');
    expect(await codeOf(board.terminals.attach(id))).toBe('TOO_MANY_VIEWERS');
    expect(await codeOf(board.terminals.open(sh('cat')))).toBe('TOO_MANY_TERMINALS');
    expect(await codeOf(board.terminals.attach('nope'))).toBe('NO_TERMINAL');
    expect(await board.terminals.get('nope')).toBeUndefined();
    await view.detach();
    expect((await board.terminals.attach(id)).offset).toBe(0);
  });

  it('takes the least size per axis of the viewers that may type, again when one leaves', async () => {
    const { board, another } = await setUp();
    const { id } = await board.terminals.open(sh(`${RAW} printf .; while read -r _; do stty size; done`));
    const wide = await board.terminals.attach(id, { cols: 200, rows: 30 });
    await readUntil(wide, /\./);
    const tall = await (await another()).terminals.attach(id, { cols: 100, rows: 60 });
    await board.terminals.attach(id, { cols: 10, rows: 10, readOnly: true });
    expect([tall.cols, tall.rows]).toEqual([100, 30]);
    await tall.write('\n');
    await readUntil(tall, /30 100/);
    await tall.detach();
    expect(await board.terminals.get(id)).toMatchObject({ cols: 200, rows: 30, attached: 2 });
    await board.terminals.close(id);
    const events = await collect(wide.events());
    expect(events.map((event) => (event.data ? textOf(event.data) : `${event.cols}x${event.rows}`))).toEqual([
      '100x30',
      '30 100\n',
      '200x30',
    ]);
  });

  it('knows when a job other than the shell holds it', async () => {
    const { board } = await setUp();
    const { id } = await board.terminals.open(BASH);
    const foreground = async () => (await board.terminals.get(id)).foreground;
    await readUntil(await board.terminals.attach(id), /\$ /);
    expect(await foreground()).toBe(false);
    await board.terminals.write(id, 'cat\n');
    await expect.poll(foreground).toBe(true);
    await board.terminals.write(id, '\x04');
    await expect.poll(foreground).toBe(false);
  });

  it.each(['terminals.close', 'board.close'])('leaves no job alive after %s', async (how) => {
    const { board, host } = await setUp({ limits: { killGraceMs: 100 } });
    const { id, pid } = await board.terminals.open({ ...BASH, cwd: tempDir() });
    const view = await board.terminals.attach(id);
    await view.write(`sleep 600 & a=$!; nohup sleep 600 >/dev/null 2>&1 & b=$!
      sh -c 'trap "" TERM HUP; echo "jobs=$0,$1,$$;"; exec sleep 600' $a $b\n`);
    const [, jobs] = /jobs=([\d,]+);/.exec(await readUntil(view, /jobs=[\d,]+;/));
    const pids = [pid, ...jobs.split(',').map(Number)];
    expect(await stillRunning(pids)).toEqual(pids);
    if (how === 'board.close') {
      await host.close();
      expect(await stillRunning(pids)).toEqual([]);
    } else {
      await board.terminals.close(id);
      expect(await board.terminals.list()).toEqual([]);
      await expect.poll(() => stillRunning(pids)).toEqual([]);
    }
    expect((await view.ended).reason).toBe('closed');
  });

  it('gives its processes the grace to tidy up before they are killed', async () => {
    const { board } = await setUp({ limits: { killGraceMs: 60_000 } });
    const script = 'trap "" HUP; trap "echo tidied; exit 7" TERM; echo ready; while :; do sleep 0.05; done';
    const { id } = await board.terminals.open(sh(script));
    const view = await board.terminals.attach(id);
    await readUntil(view, /ready/);
    await board.terminals.close(id);
    expect(textOf(await readAll(view))).toContain('tidied');
    expect(await view.ended).toEqual({ reason: 'closed', exitCode: 7 });
  });

  it('is followed through its states by a watcher', async () => {
    const { board } = await setUp();
    const events = await board.watch();
    const { id } = await board.terminals.open(sh('true'));
    const states = [];
    for await (const event of events) {
      states.push(event.state);
      if (event.state === 'exited') await board.terminals.close(id);
      if (event.state === 'closed') break;
    }
    expect(states).toEqual(['starting', 'running', 'exited', 'closing', 'closed']);
  });
});
