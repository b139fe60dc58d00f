import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { onEveryTransport, tempDir } from '../support/boards.js';
import { codeOf } from '../support/mail.js';
import { sh } from '../support/terminals.js';

const done = (output, exitCode = 0) => ({ status: 'done', exitCode, output, truncated: false });

onEveryTransport('run', (setUp) => {
  async function shellWith({ files = {}, limits, ...options } = {}) {
    const { board } = await setUp({ limits });
    const home = tempDir();
    for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
    const env = { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8' };
    const { terminals } = board;
    const { id } = await terminals.open({ commands: true, cwd: home, env, ...options });
    return { id, home, terminals, run: (command, options) => terminals.run(id, command, options) };
  }

  describe.each(['bash', 'sh'])('in %s', (shell) => {
    it('gives the code and the clean output of commands as they are really written', async () => {
      const { run } = await shellWith({ shell });
      const long = 'x'.repeat(20_000);
      for (const [command, output, exitCode] of [
        ['echo one\necho two\nfalse', 'one\ntwo\n', 1],
        ['echo one\r\necho two\r\n', 'one\ntwo\n'],
        ["cat <<'END'\n$HOME\n!! `x`\nEND", '$HOME\n!! `x`\n'],
        ['echo kept # a comment', 'kept\n'],
        ['# only a comment', ''],
        ['', ''],
        ['printf unfinished', 'unfinished'],
        ['echo "a!b" \\\n  c', 'a!b c\n'],
        ["printf '\\033[1;31mred\\033[0m é😀漢\\n'", 'red é😀漢\n'],
        [`echo ${long}`, `${long}\n`],
        [`: ${long.repeat(50)}; (exit 42)`, '', 42],
        ['echo $?', '42\n'],
      ]) {
        expect([command.slice(0, 40), await run(command)]).toEqual([
          command.slice(0, 40),
          done(output, exitCode),
        ]);
      }
    });

    it('ends after an open quote and after a trailing &, whose job keeps the output open', async () => {
      const { run } = await shellWith({ shell });
      expect(await run('echo "never closed')).toMatchObject({ status: 'done', exitCode: 2 });
      expect(await run('sleep 600 &')).toMatchObject({ status: 'done', exitCode: 0 });
      expect(await run('echo fine')).toEqual(done('fine\n'));
    });

    it.each(["printf '\\033[?1049h'", "printf '\\033[3;10r'", 'exec 2>/dev/null', 'exec >log 2>&1'])(
      'gives all the output of the run after `%s`',
      async (command) => {
        const { run } = await shellWith({ shell });
        await run(command);
        const numbers = Array.from({ length: 30 }, (_, n) => `${n}\n`).join('');
        expect(await run('seq 0 29; echo said >&2')).toEqual(done(`${numbers}said\n`));
      },
    );

    it('keeps the directory, variables and functions', async () => {
      const { run, home } = await shellWith({ shell });
      await run('mkdir sub && cd sub; word=kept; say() { echo "$1 $word in $PWD"; }');
      expect(await run('say all')).toEqual(done(`all kept in ${home}/sub\n`));
    });

    it('survives a custom prompt, and output that imitates a mark', async () => {
      const { run } = await shellWith({ shell });
      expect(await run("PS1='two\nlines> '; PROMPT_COMMAND='PS1=\"hooked> \"'")).toEqual(done(''));
      const forged =
        "printf '\\033]133;D;0\\007\\033]133;A\\007$ '; set | grep -a PS1= >/dev/null; printf '%s' \"$PS1\"";
      expect(await run(`${forged}; sleep 0.2; echo; echo end; false`)).toMatchObject({
        exitCode: 1,
        output: expect.stringMatching(/\nend\n$/),
      });
    });

    it('is running while a command waits for input, and done once it has its answer', async () => {
      const { id, run, terminals } = await shellWith({ shell });
      const first = await run('printf "Name? "; read -r name; echo "Hello, $name."; (exit 5)', {
        waitMs: 10,
      });
      expect(first).toMatchObject({ status: 'running', exitCode: null });
      expect(await codeOf(run('true'))).toBe('TERMINAL_BUSY');
      await terminals.waitFor(id, { pattern: '^Name\\?' });
      await terminals.write(id, 'Ad');
      await terminals.keys(id, ['a', 'Enter']);
      const last = await terminals.result(id);
      expect(last).toMatchObject({ status: 'done', exitCode: 5 });
      expect(first.output + last.output).toBe('Name? Ada\nHello, Ada.\n');
      expect(await terminals.result(id)).toEqual(done('', 5));
    });

    it('gives 130 after Ctrl-C, and the code of a shell that exits', async () => {
      const { id, run, terminals } = await shellWith({ shell });
      await run("sh -c 'echo started; exec sleep 600'; echo not reached", { waitMs: 0 });
      await terminals.waitFor(id, { pattern: '^started' });
      await terminals.keys(id, ['C-c']);
      expect(await terminals.result(id)).toMatchObject({ status: 'done', exitCode: 130 });
      expect(await run('exit 9')).toMatchObject({ status: 'done', exitCode: 9 });
      expect(await codeOf(run('true'))).toBe('TERMINAL_EXITED');
    });
  });

  it("keeps the user's PATH and start-up files, and turns the pager off", async () => {
    const files = { '.bashrc': "alias hi='echo from bashrc'; PATH=/mine:/usr/bin:/bin; export PAGER=less" };
    const { run } = await shellWith({ files });
    expect(await run('hi; echo $PAGER $GIT_PAGER')).toEqual(done('from bashrc\ncat cat\n'));
    const path = (await run('printf %s "$PATH"')).output.split(':');
    expect(path).toEqual(expect.arrayContaining(['/mine', ...process.env.PATH.split(':').filter(Boolean)]));
  });

  it('reads a progress bar as its last state', async () => {
    const { run } = await shellWith();
    const bar =
      "for n in $(seq 0 100); do printf '\\r[%3d%%] working' $n; done; printf '\\r\\033[K[100%%]\\nok\\n'";
    expect(await run(bar)).toEqual(done('[100%]\nok\n'));
  });

  it('cuts between characters, wherever the limit falls', async () => {
    for (const outputChars of [200, 201, 202, 203]) {
      const { run } = await shellWith({ limits: { outputChars } });
      const { output, truncated } = await run('yes 😀é😀 | head -n 20000');
      expect([truncated, output.isWellFormed(), output.includes('\ufffd')]).toEqual([true, true, false]);
    }
  });

  it('gives the head and the tail of 100 MB, with the size left out', async () => {
    const { run } = await shellWith();
    const command = `echo first; yes ${'0123456789'.repeat(7)} | head -n 1408451; echo last`;
    const { output, ...rest } = await run(command, { waitMs: 110_000 });
    expect(rest).toEqual({ status: 'done', exitCode: 0, truncated: true });
    const [, head, size, tail] = /^(first\n.*)\n\[… ([\d,]+) characters left out …\]\n(.*\nlast\n)$/s.exec(
      output,
    );
    expect(head.length + tail.length).toBeLessThanOrEqual(32_000);
    expect(head.length + Number(size.replaceAll(',', '')) + tail.length).toBe(100_000_032);
  });

  it('says how to get a terminal that can run commands', async () => {
    const { board } = await setUp();
    const { id } = await board.terminals.open(sh('cat'));
    await expect(board.terminals.run(id, 'true')).rejects.toThrow('commands: true');
  });
});
