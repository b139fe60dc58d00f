import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import xterm from '@xterm/headless';
import { expect, it } from 'vitest';
import { onEveryTransport, tempDir } from '../support/boards.js';
import { codeOf, range, refusal } from '../support/mail.js';
import { needs } from '../support/programs.js';
import { RAW, sh } from '../support/terminals.js';

/** A person's terminal on a view: it shows the output, and answers queries as a real one does. */
function emulatorOn(view) {
  const terminal = new xterm.Terminal({ cols: view.cols, rows: view.rows, allowProposedApi: true });
  const shown = { terminal, answers: 0 };
  terminal.onData((answer) => view.write(answer).then(() => shown.answers++));
  terminal.write(view.backlog);
  void (async () => {
    for await (const bytes of view.output) terminal.write(bytes);
  })().catch(() => {});
  shown.screen = () => {
    const { active } = terminal.buffer;
    return {
      lines: range(terminal.rows).map((row) =>
        active
          .getLine(active.baseY + row)
          .translateToString()
          .trimEnd(),
      ),
      cursor: { row: active.cursorY, col: active.cursorX },
      altScreen: active.type === 'alternate',
    };
  };
  return shown;
}

onEveryTransport('a screen', (setUp) => {
  async function driving(options, limits) {
    const { board } = await setUp({ limits });
    const { terminals } = board;
    const cwd = options.cwd ?? tempDir();
    const env = { PATH: process.env.PATH, HOME: cwd, LANG: 'C.UTF-8', PYENV_ROOT: process.env.PYENV_ROOT };
    const { id } = await terminals.open({ screen: true, cwd, env, ...options });
    async function sees(pattern) {
      const { matched, screen } = await terminals.waitFor(id, { pattern });
      expect(matched, screen.lines.join('\n')).toBe(true);
      return screen;
    }
    return { id, cwd, terminals, sees, press: (...keys) => terminals.keys(id, keys) };
  }

  it.skipIf(!needs('vim'))('lets an agent edit and save a file in vim', async () => {
    const cwd = tempDir();
    writeFileSync(join(cwd, 'note'), 'first\nsecond\n');
    const { sees, press } = await driving({ shell: 'vim', args: ['--clean', '-n', 'note'], cwd });
    expect((await sees('^second')).altScreen).toBe(true);
    await press('Down', 'A', ' and é', 'Enter', 'third', 'Escape');
    await sees('^third$');
    await press(':w', 'Enter');
    await sees('written');
    expect(readFileSync(join(cwd, 'note'), 'utf8')).toBe('first\nsecond and é\nthird\n');
  });

  it.skipIf(!needs('less'))('lets an agent page in less', async () => {
    const { sees, press, terminals, id } = await driving(sh('seq 200 >numbers; less numbers; echo left'));
    await sees('^numbers');
    await press('PageDown', 'Down');
    await sees('^47$');
    await expect.poll(async () => (await terminals.screen(id)).lines[0]).toBe('25');
    await press('q');
    expect((await sees('^left')).altScreen).toBe(false);
  });

  it.skipIf(!needs('python3'))('lets an agent use the Python REPL', async () => {
    const { sees, press } = await driving({ shell: 'python3', args: ['-q'] });
    await sees('^>>>');
    await press('n = 6 * 7; n', 'Enter');
    await sees('^42\n>>>');
    await press('Up', 'Space', '+ 1', 'Enter');
    await sees('^43$');
  });

  it('gives its lines, cursor and title, starting from the ring at first need', async () => {
    const script = "printf 'gone\\033]2;A title\\007\\033[H\\033[2Jone  \\n  two'; cat";
    const { id, terminals, sees } = await driving(sh(script, { screen: false, rows: 3 }));
    expect(await sees('two')).toEqual({
      lines: ['one', '  two', ''],
      cursor: { row: 1, col: 5 },
      altScreen: false,
      title: 'A title',
      partial: false,
    });
    expect((await terminals.waitFor(id, { quietMs: 10 })).matched).toBe(true);
    const { bytesOut: since } = await terminals.get(id);
    expect((await terminals.waitFor(id, { text: 'two', since, timeoutMs: 10 })).matched).toBe(false);
  });

  it.each([5, 6, 7])('is partial, with no broken character, from a ring of %i bytes', async (ringBytes) => {
    const { id, terminals } = await driving(sh('printf 😀😀😀', { screen: false }), { ringBytes });
    await expect.poll(() => terminals.get(id)).toMatchObject({ exitCode: 0 });
    const { lines, partial } = await terminals.screen(id);
    expect([lines[0], partial]).toEqual(['😀', true]);
  });

  it('presses keys as the program has asked for them', async () => {
    const script = `${RAW} echo one; head -c4 | od -An -c; printf '\\033[?1htwo'; head -c3 | od -An -c`;
    const { sees, press } = await driving(sh(script));
    await sees('one');
    expect(await codeOf(press('C-nothing'))).toBe('INVALID_INPUT');
    await press('Up', 'C-c');
    await sees('033 +\\[ +A +003');
    await sees('two');
    await press('up');
    await sees('033 +O +A');
  });

  it('keeps input in order behind a key that waits for the emulator', async () => {
    const { id, terminals, sees, press } = await driving(sh(`${RAW} echo ready; head -c5 | od -An -c`));
    await sees('ready');
    await Promise.all([press('Down'), press('x'), terminals.write(id, 'y')]);
    await sees('033 +\\[ +B +x +y');
  });

  it('gets through output that asks for a billion scrolls, repeats or tabs', async () => {
    const asks = [...'STLMbIZ'].map((final) => `x\\033[999999999${final}`).join('');
    await (await driving(sh(`printf '${asks}\\nafter'`))).sees('after');
  });

  it('is restored with its modes after the ring has wrapped, and live output follows', async () => {
    const modes = '\\033[?1049h\\033[?2004h\\033[?1h\\033[?1002h\\033[?1006h';
    const churn = "n=0; while [ $n -lt 3000 ]; do n=$((n+1)); printf '\\033[9;5Hcount %d' $n; done";
    const script = `${RAW} printf '${modes}\\033[2;3H\\033[31mheader'; ${churn}; printf '\\033[12;7H'; exec cat`;
    const { id, terminals, sees } = await driving(sh(script), { ringBytes: 1024 });
    await sees('count 3000');
    await terminals.waitFor(id, { quietMs: 20 });
    const [view] = await Promise.all([terminals.attach(id, { from: 'screen' }), terminals.write(id, 'li')]);
    const person = emulatorOn(view);
    await terminals.write(id, 've');
    const { lines, cursor } = await sees('live');
    expect([lines[1], lines[11], cursor]).toEqual(['  header', '      live', { row: 11, col: 10 }]);
    await expect.poll(person.screen).toEqual({ lines, cursor, altScreen: true });
    expect(person.terminal.modes).toMatchObject({
      bracketedPasteMode: true,
      applicationCursorKeysMode: true,
      mouseTrackingMode: 'drag',
    });
    expect(person.terminal._core.coreMouseService.activeEncoding).toBe('SGR');
    expect(person.terminal.buffer.active.getLine(1).getCell(2).getFgColor()).toBe(1);
  });

  it.each([0, 1, 3])(
    'answers each query once with %i viewers, and a replay types nothing',
    async (viewers) => {
      const script = `${RAW} printf ready; head -c1 >/dev/null; printf '\\033[6n\\033[casked'; exec cat >typed`;
      const { id, cwd, terminals, sees, press } = await driving(sh(script));
      await sees('ready');
      const people = await Promise.all(
        range(viewers).map(async () => emulatorOn(await terminals.attach(id))),
      );
      await press('x');
      await sees('asked');
      people.push(emulatorOn(await terminals.attach(id)));
      await expect.poll(() => people.map(({ answers }) => answers)).toEqual(people.map(() => 2));
      const repainted = emulatorOn(await terminals.attach(id, { from: 'screen' }));
      await expect.poll(() => repainted.screen().lines[0]).toBe('readyasked');
      await press('.');
      await expect.poll(() => readFileSync(join(cwd, 'typed'), 'utf8')).toBe('\x1b[1;6R\x1b[?1;2c.');
      expect(repainted.answers).toBe(0);
    },
  );

  it('refuses a pattern that is malformed or runs away, and goes on', async () => {
    const { id, terminals, sees } = await driving(sh(`echo ${'a'.repeat(60)}!; cat`), { patternMs: 200 });
    await sees('a!');
    expect(await codeOf(terminals.waitFor(id, { pattern: '(' }))).toBe('INVALID_INPUT');
    expect((await refusal(terminals.waitFor(id, { pattern: '^(a+)+$' }))).message).toContain(
      'limits.patternMs',
    );
    await terminals.write(id, 'still here');
    await sees('still here');
  });

  it('stops waiting when its signal aborts or the program ends', async () => {
    const { id, terminals } = await driving(sh('read -r _'));
    const stop = new AbortController();
    const waits = [stop.signal, undefined].map((signal) =>
      refusal(terminals.waitFor(id, { text: 'never', signal })),
    );
    stop.abort();
    await terminals.write(id, '\n');
    expect(await Promise.all(waits)).toMatchObject([{ code: 'CANCELLED' }, { resolved: { matched: false } }]);
  });
});
