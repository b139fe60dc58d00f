// The fakes must behave as the real adapters do, or tests that pass on them mean nothing.
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { shellTools } from '../../src/index.js';
import { createTestClock } from '../../src/testing/clock.js';
import { createTestBoard } from '../../src/testing/index.js';
import { localBoard, tempDir } from '../support/boards.js';
import { codeOf } from '../support/mail.js';
import { RAW, readAll, readUntil, sh, textOf } from '../support/terminals.js';

/** Each program as a shell script, and as a script for the fake. */
const PROGRAMS = {
  floods: [
    'head -c 3000000 /dev/zero; exit 3',
    (program) => [program.print(new Uint8Array(3e6)), program.exit(3)],
  ],
  echoes: [`${RAW} printf ready; cat`, (program) => (program.onInput = program.print)('ready')],
  measures: [
    `${RAW} printf ready; read -r _; stty size`,
    (program) => {
      program.print('ready');
      program.onInput = () => [program.print(`${program.size.rows} ${program.size.cols}\n`), program.exit()];
    },
  ],
  resists: [
    "trap '' HUP TERM; printf ready; exec sleep 600",
    (program) => Object.assign(program, { ignoresSignals: true }).print('ready'),
  ],
  obeys: ["trap '' TERM; printf ready; exec sleep 600", (program) => program.print('ready')],
  waits: [
    `${RAW} printf ready; head -c1 >/dev/null; head -c 6000000 /dev/zero; exec cat`,
    (program) => {
      program.print('ready');
      program.onInput = () => program.print(new Uint8Array(6e6));
    },
  ],
};

const COMMANDS = { 'echo hi; (exit 2)': { output: 'hi\n', exitCode: 2 }, 'sleep 600': new Promise(() => {}) };

const BOARDS = {
  async real() {
    vi.stubEnv('HOME', tempDir());
    onTestFinished(() => void vi.unstubAllEnvs());
    const clock = createTestClock();
    return Object.assign(await localBoard({ tools: shellTools(), clock }), { clock });
  },
  async fake() {
    const onProgram = (program) =>
      Object.values(PROGRAMS).find(([script]) => script === program.args[1])[1](program);
    const board = await createTestBoard({
      tools: shellTools(),
      onProgram,
      onCommand: (command) => COMMANDS[command],
    });
    onTestFinished(() => board.close());
    return board;
  },
};

describe.each(Object.keys(BOARDS))('on the %s adapters', (kind) => {
  async function viewing(name) {
    const board = await BOARDS[kind]();
    const { id } = await board.terminals.open(sh(PROGRAMS[name][0]));
    const view = await board.terminals.attach(id);
    if (name !== 'floods') await readUntil(view, /ready/);
    return { board, id, view };
  }

  it('all output comes before the exit, after which nothing can be written', async () => {
    const { board, id, view } = await viewing('floods');
    expect(view.since + (await readAll(view)).length).toBe(3e6);
    expect(await board.terminals.get(id)).toMatchObject({ exitCode: 3, bytesOut: 3e6, foreground: false });
    expect(await codeOf(view.write('x'))).toBe('TERMINAL_EXITED');
  });

  it('input arrives in order, and the size reaches the program', async () => {
    const echo = await viewing('echoes');
    await Promise.all(['a', 'é', 'c'].map(echo.view.write));
    expect(await readUntil(echo.view, /c$/)).toMatch(/aéc$/);
    const { view } = await viewing('measures');
    await view.resize(50, 9).then(() => view.write('\n'));
    expect(textOf(await readAll(view))).toMatch(/9 50\n$/);
  });

  it('a program is paused for a viewer that does not read, and resumes', async () => {
    const { board, id, view } = await viewing('waits');
    const printed = async () => (await board.terminals.get(id)).bytesOut;
    await view.write('x');
    await expect
      .poll(async () => (await board.inspector.actor('terminal', id)).history.at(-1).states)
      .toEqual(['running.waitingForViewers']);
    expect(await printed()).toBeLessThan(2e6);
    await view.detach();
    await expect.poll(printed).toBe(6e6 + 5);
  });

  it.each([
    ['obeys', 129],
    ['resists', 137],
  ])('closing a program that %s ends it with %i', async (name, exitCode) => {
    const { board, id, view } = await viewing(name);
    await board.terminals.close(id);
    if (name === 'resists') await board.clock.advance(2000);
    expect(await view.ended).toEqual({ reason: 'closed', exitCode });
  });

  it('run and exec give output and code, and can be interrupted', async () => {
    const { terminals, calls } = await BOARDS[kind]();
    const { id } = await terminals.open({ commands: true });
    const outcome = { exitCode: 2, output: 'hi\n', truncated: false };
    expect(await terminals.run(id, 'echo hi; (exit 2)')).toEqual({ status: 'done', ...outcome });
    const running = terminals.run(id, 'sleep 600');
    await terminals.waitFor(id, { text: 'sleep 600' });
    await expect.poll(async () => (await terminals.get(id)).foreground).toBe(true);
    await terminals.keys(id, ['C-c']);
    expect((await running).exitCode).toBe(130);

    const exec = (command) => calls.start({ tool: 'exec', input: { command } });
    expect((await exec('echo hi; (exit 2)').result).output).toEqual(outcome);
    const call = exec('sleep 600');
    await new Promise(setImmediate).then(call.cancel);
    expect(await call.result).toMatchObject({ status: 'cancelled', stopped: true });
  });
});
