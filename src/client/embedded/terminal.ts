// A terminal as an actor in someone else's machine. It is no viewer, so it sets neither pace nor size.
import type { Callboard } from '../../core/api/board.js';
import type { TerminalOptions } from '../../core/api/terminals.js';
import { deferred, ignorable, noop, onAbort } from '../../core/async.js';
import { boardClosed, noTerminal } from '../../core/errors.js';
import { newId } from '../../core/id.js';
import { mirror, STOPPED } from './mirror.js';

export type TerminalState = 'starting' | 'running' | 'exited' | 'closing' | 'closed';

export type TerminalActorInput = Omit<TerminalOptions, 'id'> | { id: string } | undefined;

export interface TerminalActorContext {
  id: string;
  /** Whether stopping the actor closes the terminal. */
  owned: boolean;
}

export type TerminalCommand =
  { type: 'write'; data: string | Uint8Array } | { type: 'keys'; keys: string[] } | { type: 'close' };

/** `exitCode` is `null` if the terminal was closed. */
export type TerminalExit = { reason: 'exited' | 'closed'; exitCode: number | null };

export function terminalLogic(board: Callboard) {
  const { terminals } = board;
  /** Commands that are sent while a terminal opens wait for it. */
  const opening = new Map<string, Promise<unknown>>();

  return mirror<
    TerminalState,
    TerminalActorContext,
    TerminalActorInput,
    TerminalExit,
    TerminalCommand,
    never
  >({
    begin(input) {
      const adopted = input && 'id' in input ? input.id : undefined;
      // The id is chosen here, so that a snapshot taken before the terminal is open can still find it.
      return { value: 'starting', context: { id: adopted ?? newId('t', 10), owned: adopted === undefined } };
    },

    async follow({ context: { id, owned }, input, fresh, signal, update }) {
      const found = deferred<unknown>();
      opening.set(id, ignorable(found.promise));
      const changes = ignorable(board.watch({ id, signal }));
      const info = changes.then(() =>
        owned && fresh && !signal.aborted ? terminals.open({ ...input, id }) : terminals.get(id),
      );
      onAbort(
        signal,
        () => owned && signal.reason === STOPPED && info.then(() => terminals.close(id)).catch(noop),
      );
      info.then(found.resolve, found.reject).finally(() => opening.delete(id));
      if (!(await info)) throw noTerminal(id);

      for await (const event of await changes) {
        if (event.kind !== 'terminal') continue;
        const value = event.state as TerminalState;
        if (value === 'closed') return { value, output: { reason: value, exitCode: null } };
        const exitCode = value === 'exited' ? (await terminals.get(id))?.exitCode : undefined;
        if (value === 'exited' && exitCode !== undefined)
          return { value, output: { reason: value, exitCode } };
        update({ value });
      }
      throw boardClosed();
    },

    obey: (command, { id }) =>
      Promise.resolve(opening.get(id)).then(() => {
        if (command.type === 'write') return terminals.write(id, command.data);
        if (command.type === 'keys') return terminals.keys(id, command.keys);
        return command.type === 'close' ? terminals.close(id) : undefined;
      }),
  });
}
