// Runs shell commands without a terminal, and answers for every process that they leave behind.
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { deferred, nextTurn, noop, onAbort } from '../core/async.js';
import { aborted, boardClosed, CallboardError, messageOf } from '../core/errors.js';
import type { Limits } from '../core/limits.js';
import type { CommandRequest, RunCommand } from '../core/ports/processes.js';
import type { Environment } from './environment.js';
import { endTree, SessionTree } from './process-tree.js';
import type { Roots } from './roots.js';
import { spawnClean } from './spawn.js';
import { which } from './which.js';

/** Well above what a pipe buffers. It is a bound because a background job can write for ever. */
const LAST_READS_BYTES = 4 * 1024 * 1024;

/** Linux refuses one argument of 128 KiB, so a command goes in pieces, which the shell joins again. */
const ARGUMENT_CHARS = 32_000;

function shellArguments(name: string, command: string): string[] {
  if (command.length <= ARGUMENT_CHARS) return ['-c', command, name];
  const pieces = command.match(new RegExp(`[^]{1,${ARGUMENT_CHARS}}`, 'gu')) as string[];
  return ['-c', `eval "set --; ${pieces.map((_, index) => `\${${index + 1}}`).join('')}"`, name, ...pieces];
}

/** Passes on a pipe's text until the shell has exited and the pipe is empty, whoever still holds it. */
async function relay(pipe: Readable, exited: Promise<unknown>, onText: (text: string) => Promise<unknown>) {
  const decoder = new StringDecoder();
  let wake = noop;
  let bytesLeft = Number.POSITIVE_INFINITY;
  const onReadable = () => wake();
  pipe.on('readable', onReadable).on('error', noop);
  void exited.then(() => {
    bytesLeft = LAST_READS_BYTES;
    wake();
  });
  for (let emptyTurns = 0; emptyTurns < 3 && bytesLeft > 0; ) {
    const bytes = pipe.read() as Buffer | null;
    if (bytes) {
      emptyTurns = 0;
      bytesLeft -= bytes.length;
      const text = decoder.write(bytes);
      if (text) await onText(text);
    } else if (bytesLeft === Number.POSITIVE_INFINITY) {
      await new Promise<void>((resolve) => (wake = resolve));
    } else {
      emptyTurns++;
      await nextTurn();
    }
  }
  const rest = decoder.end();
  if (rest) await onText(rest);
  // A job left in the background must not block on a full pipe, nor die of a closed one.
  pipe.off('readable', onReadable).on('data', noop);
}

export function createCommandRunner(roots: Roots, environment: Environment, limits: Limits) {
  /** Each tree that may have members, with the way to end it. */
  const trees = new Map<SessionTree, () => Promise<void>>();
  let closed = false;

  async function forgetEmptyTrees(finished: SessionTree[]): Promise<void> {
    await Promise.all(finished.map(async (tree) => (await tree.isEmpty()) && trees.delete(tree)));
  }

  const run: RunCommand = async ({ command, cwd: wanted, env, stdin, signal, onOutput }: CommandRequest) => {
    const cwd = await roots.cwd(wanted);
    const bash = await which('bash');
    if (closed) throw boardClosed();
    if (signal.aborted) throw aborted();
    const child = await start(
      bash ?? '/bin/sh',
      shellArguments(bash ? 'bash' : 'sh', command),
      cwd,
      env,
      stdin,
    );
    const tree = new SessionTree(child.pid as number);
    const exited = deferred<number>();
    child.once('exit', (code, signalName) => {
      tree.leaderExited();
      exited.resolve(code ?? 128 + constants.signals[signalName as NodeJS.Signals]);
    });
    const pipes = { stdout: child.stdout as Readable, stderr: child.stderr as Readable };
    let ending: Promise<void> | undefined;
    const end = () =>
      // Half the call's grace, so that even a tree that ignores TERM is dead before the result is out.
      (ending ??= endTree(tree, Math.min(limits.killGraceMs, limits.cancelGraceMs / 2)).finally(() => {
        for (const pipe of Object.values(pipes)) pipe.destroy();
      }));
    trees.set(tree, end);
    const forget = onAbort(signal, () => void end().catch(noop));
    if (closed) void end().catch(noop);
    await Promise.all(
      (['stdout', 'stderr'] as const).map((name) =>
        relay(pipes[name], exited.promise, (text) => onOutput(name, text)),
      ),
    );
    forget();
    await ending;
    forgetEmptyTrees([...trees.keys()]).catch(noop);
    return exited.promise;
  };

  async function start(
    file: string,
    args: string[],
    cwd: string,
    env: CommandRequest['env'],
    stdin?: string,
  ) {
    try {
      const child = spawnClean(file, args, {
        cwd,
        env: { ...environment.inherited(), PWD: cwd, ...env },
        detached: true,
        stdio: [stdin === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
      });
      if (child.pid === undefined) await once(child, 'spawn');
      // A command need not read its input.
      child.stdin?.on('error', noop).end(stdin);
      return child;
    } catch (cause) {
      const tooLong = (cause as NodeJS.ErrnoException).code === 'E2BIG';
      const why = tooLong
        ? 'it and its environment are too long for the system. Use a script file'
        : messageOf(cause);
      throw new CallboardError(
        tooLong ? 'INVALID_INPUT' : 'TOOL_FAILED',
        `The command did not start: ${why}.`,
      );
    }
  }

  async function close(): Promise<void> {
    closed = true;
    await Promise.all([...trees.values()].map((end) => end()));
  }

  return { run, close };
}
