// The tools with which a model keeps terminals open and drives them.
import * as z from 'zod';
import type { Screen } from '../core/api/screens.js';
import type { TerminalInfo } from '../core/api/terminals.js';
import { noop } from '../core/async.js';
import { CallboardError, invalid, quote } from '../core/errors.js';
import { KEY_EXAMPLES, keySequence } from '../core/keys.js';
import { defineTool, type Tool, type ToolContext } from '../core/tool.js';
import { shellText } from './exec.js';

/** Long enough for most commands, and short enough that a hung one does not stall the agent. */
const DEFAULT_WAIT_MS = 10_000;
/** Under the default deadline of a call. */
const LONGEST_WAIT_MS = 240_000;
/** A program that has said nothing for this long has probably finished drawing. */
const SETTLE = { quietMs: 300, timeoutMs: 3000 };

/** Calls with no session share this label, which keeps them out of terminals that people opened. */
const sessionOf = (ctx: ToolContext) => ctx.session.trim() || '(no session)';

async function ownTerminals(ctx: ToolContext): Promise<TerminalInfo[]> {
  return (await ctx.board.terminals.list()).filter(({ session }) => session === sessionOf(ctx));
}

/** Another session's terminal gets the same answer as one that does not exist. */
async function own(id: string, ctx: ToolContext): Promise<TerminalInfo> {
  const info = await ctx.board.terminals.get(id);
  if (info?.session === sessionOf(ctx)) return info;
  const ids = (await ownTerminals(ctx)).map((terminal) => terminal.id);
  const remedy = ids.length ? `Yours are: ${ids.join(', ')}.` : 'Open one with terminal_open.';
  throw new CallboardError('NO_TERMINAL', `You have no terminal ${quote(id)}. ${remedy}`);
}

const shown = ({ lines, cursor }: Screen) => ({ screen: lines.join('\n').trimEnd(), cursor });

const id = z.string().trim().min(1).max(100).describe('The id that terminal_open gave.');
const waitMs = (what: string) =>
  z
    .number()
    .min(0)
    .max(LONGEST_WAIT_MS)
    .optional()
    .describe(`${what}, in milliseconds. Default ${DEFAULT_WAIT_MS}.`);
const waitFor = z.string().min(1).optional();

const STILL_RUNNING =
  'Still running. Call terminal_read to wait for more, or terminal_send to answer it or to stop it with C-c.';

/** The screen, and how the last command stands if the terminal has run one. */
async function observe(terminal: string, waitMs: number, ctx: ToolContext) {
  const { terminals } = ctx.board;
  const run = await terminals
    .result(terminal, { waitMs, signal: ctx.signal })
    .catch((error: CallboardError) => {
      if (error.code !== 'INVALID_INPUT' && error.code !== 'NOT_SUPPORTED') throw error;
    });
  const { foreground: busy, exitCode } = (await terminals.get(terminal)) ?? {};
  return {
    ...shown(await terminals.screen(terminal)),
    busy,
    lastRun: run,
    shellExitCode: exitCode ?? undefined,
  };
}

/** What is typed is echoed, and the echo must not pass for the answer. */
function pastEcho(typed: string, wanted: string): { text: string } | { pattern: string } {
  if (!typed.includes(wanted)) return { text: wanted };
  const lines = typed.trimEnd().split(/\r\n?|\n/).length;
  return { pattern: `(?<![^])(?:[^\\n]*\\n){${lines}}[^]*${wanted.replace(/[^\w\s]/g, '\\$&')}` };
}

export const terminalTools = (): Tool[] => [
  defineTool({
    name: 'terminal_open',
    description:
      'Opens a shell in a terminal that stays open between calls, and returns its id. Use it for servers, ' +
      'interactive programs, and commands that depend on an earlier cd or variable. Pagers are off.',
    input: z.object({
      cwd: shellText.optional().describe('The absolute path of the directory to start in.'),
      cols: z.int().min(20).max(500).optional().describe('Width in characters. Default 120.'),
      rows: z.int().min(5).max(200).optional().describe('Height in lines. Default 40.'),
    }),
    async run({ cwd, cols = 120, rows = 40 }, ctx) {
      const info = await ctx.board.terminals.open({
        cwd: cwd || undefined,
        cols,
        rows,
        commands: true,
        session: sessionOf(ctx),
      });
      // Nobody will learn the id of a terminal whose call was cancelled.
      if (ctx.signal.aborted) await ctx.board.terminals.close(info.id);
      return { id: info.id, cwd: info.cwd, shell: info.shell };
    },
  }),

  defineTool({
    name: 'terminal_run',
    description:
      'Runs a shell command in an open terminal and returns its output as shown, so tabs become spaces. status is "done", with ' +
      'exitCode, or "running" if it outlasts waitMs, as a server or a prompt for input does; it then keeps running.',
    input: z.object({
      id,
      command: shellText.describe('The shell command. It may have several lines.'),
      waitMs: waitMs('How long to wait for it to finish'),
    }),
    async run({ id, command, waitMs = DEFAULT_WAIT_MS }, ctx) {
      const { terminals } = ctx.board;
      await own(id, ctx);
      const run = await terminals
        .run(id, command, { waitMs, signal: ctx.signal })
        .catch(async (error: CallboardError) => {
          if (error.code === 'CANCELLED') await terminals.keys(id, ['C-c']).catch(noop);
          if (error.code !== 'TERMINAL_BUSY') throw error;
          const remedy =
            'See why with terminal_read, answer or stop it with terminal_send, or open another terminal.';
          throw new CallboardError(error.code, `Terminal ${id} is busy, so nothing was run. ${remedy}`);
        });
      const shellExitCode = (await terminals.get(id))?.exitCode ?? undefined;
      if (run.status === 'done') return { ...run, shellExitCode };
      const screen = await terminals.screen(id);
      return { ...run, ...(screen.altScreen && shown(screen)), note: STILL_RUNNING };
    },
  }),

  defineTool({
    name: 'terminal_send',
    description:
      'Types into the program running in a terminal: first text, then keys. Returns the screen once it has ' +
      'settled. lastRun is about the last terminal_run, not about what you typed. To answer a prompt, give text and keys ["Enter"].',
    input: z.object({
      id,
      text: z.string().optional().describe('Typed exactly as given.'),
      keys: z.array(z.string()).max(1000).optional().describe(`Keys to press, by name: ${KEY_EXAMPLES}.`),
      waitFor: waitFor.describe('Instead of settling, wait until this text is printed.'),
      waitMs: waitMs('How long to wait for waitFor'),
    }),
    async run({ id, text = '', keys = [], waitFor, waitMs = DEFAULT_WAIT_MS }, ctx) {
      const { terminals } = ctx.board;
      const { bytesOut } = await own(id, ctx);
      if (!text && keys.length === 0)
        throw invalid('Give text, keys or both. To only look, use terminal_read.');
      const unknown = keys.find((key) => keySequence(key, false) === undefined);
      if (unknown !== undefined) {
        throw invalid(
          `${quote(unknown)} is no key, so nothing was typed. Put words in text. Keys: ${KEY_EXAMPLES}.`,
        );
      }
      if (text) await terminals.write(id, text);
      if (keys.length > 0) await terminals.keys(id, keys);
      const wanted = waitFor
        ? { ...pastEcho(text, waitFor), since: bytesOut, quietMs: 50, timeoutMs: waitMs }
        : SETTLE;
      const { matched } = await terminals.waitFor(id, { ...wanted, signal: ctx.signal });
      return { ...(waitFor && { matched }), ...(await observe(id, 0, ctx)) };
    },
  }),

  defineTool({
    name: 'terminal_read',
    description:
      "Returns a terminal's screen, and as lastRun the last terminal_run's status and new output. It " +
      'first waits for that command to finish, or for waitFor. Without an id, it lists your terminals.',
    input: z.object({
      id: id.optional(),
      waitFor: waitFor.describe('Wait until this text is on the screen, instead of for the command.'),
      waitMs: waitMs('How long to wait. 0 looks at once'),
    }),
    async run({ id, waitFor, waitMs = DEFAULT_WAIT_MS }, ctx) {
      const { terminals } = ctx.board;
      const { signal } = ctx;
      if (id === undefined) {
        const mine = await ownTerminals(ctx);
        return {
          terminals: mine.map(({ id, cwd, foreground, exitCode }) => ({
            id,
            cwd,
            busy: foreground,
            exitCode,
          })),
        };
      }
      await own(id, ctx);
      const waited = waitFor
        ? await terminals.waitFor(id, { text: waitFor, timeoutMs: waitMs, signal })
        : undefined;
      return { matched: waited?.matched, ...(await observe(id, waited ? 0 : waitMs, ctx)) };
    },
  }),

  defineTool({
    name: 'terminal_close',
    description: 'Closes a terminal and ends every process in it.',
    input: z.object({ id }),
    async run({ id }, ctx) {
      await own(id, ctx);
      await ctx.board.terminals.close(id);
      return { closed: id };
    },
  }),
];
