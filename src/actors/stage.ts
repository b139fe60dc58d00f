// Starts a board's actors, and is the one observer of them all: it feeds the log, `watch` and `inspect`.
import {
  type Actor,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  createActor,
  type InputFrom,
  type InspectionEvent,
  type StateValue,
} from 'xstate';
import type { BoardEvent, StateChange, Warning } from '../core/api/board.js';
import type { Surroundings } from '../core/backstage.js';
import type { Clock } from '../core/clock.js';
import { Feed } from '../core/feed.js';
import type { Limits } from '../core/limits.js';
import type { Logger } from '../core/log.js';
import type { ActorLabel } from '../core/ports/observer.js';

/** Any XState inspector: a function, or an observer such as the `inspect` of Stately's. */
export type Inspector = ((event: InspectionEvent) => void) | { next?(event: InspectionEvent): void };

export interface Casting<Machine extends AnyStateMachine> {
  label: ActorLabel;
  input: InputFrom<Machine>;
  /** Defaults to the board's. */
  clock?: Clock;
  /** An action threw, and the actor is dead: release what it held. */
  onError(error: unknown): void;
}

export const topState = (value: StateValue) =>
  typeof value === 'string' ? value : (Object.keys(value)[0] as string);

export class Stage implements Surroundings {
  readonly limits: Limits;
  readonly logger: Logger;
  readonly clock: Clock;
  readonly #inspect: ((event: InspectionEvent) => void) | undefined;
  readonly #live = new Set<StateChange>();
  readonly #feed: Feed<BoardEvent>;

  constructor({ limits, logger, clock }: Surroundings, inspector?: Inspector) {
    this.limits = limits;
    this.logger = logger;
    this.clock = clock;
    this.#inspect = typeof inspector === 'function' ? inspector : inspector?.next?.bind(inspector);
    this.#feed = new Feed(limits);
  }

  /** A root actor, not yet started: XState's children cost time in proportion to their number. */
  cast<Machine extends AnyStateMachine>(machine: Machine, casting: Casting<Machine>): Actor<Machine> {
    const { label, input, clock = this.clock } = casting;
    const actor = createActor(machine as AnyStateMachine, {
      id: label.id,
      input,
      clock,
      inspect: this.observe(label),
    });
    actor.subscribe({
      error: (err) => {
        this.logger.error({ kind: label.kind, id: label.id, err }, 'a chart threw');
        casting.onError(err);
      },
    });
    return actor as Actor<Machine>;
  }

  observe({ kind, id }: ActorLabel): (event: InspectionEvent) => void {
    const entry = { kind, id, state: '' } as StateChange;
    let root: unknown;
    return (event) => {
      this.#tellInspector(event);
      root ??= event.actorRef;
      if (event.type !== '@xstate.snapshot' || event.actorRef !== root || kind === 'link') return;
      const { value, status } = event.snapshot as AnyMachineSnapshot;
      if (status === 'active') this.#live.add(entry);
      else this.#live.delete(entry);
      const state = topState(value);
      if (state === entry.state) return;
      entry.state = state;
      this.#feed.publish(entry);
      if (kind !== 'call') this.logger.debug(entry, 'state changed');
    };
  }

  /** Logs it and tells the watchers. `message` may hold users' text, so it is logged as a field. */
  warn({ id, code, message }: Omit<Warning, 'kind'>, fields: object = {}): void {
    this.logger.warn({ id, code, detail: message, ...fields }, code);
    this.#feed.publish({ kind: 'warning', id, code, message });
  }

  watch() {
    return this.#feed.watch(this.#live);
  }

  close(): void {
    this.#feed.close();
  }

  #tellInspector(event: InspectionEvent): void {
    try {
      this.#inspect?.(event);
    } catch (err) {
      this.logger.error({ err }, 'the inspect option threw');
    }
  }
}
