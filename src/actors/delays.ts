// One root actor's delayed events. XState's own scheduler keys two objects by a new string for each
// delay, which makes the engine build hidden classes, and costs a short call about a sixth of its time.
import type { AnyActorRef, AnyEventObject } from 'xstate';
import type { Clock } from '../core/clock.js';

export class Delays {
  readonly #clock: Clock;
  #timers: { id: string | undefined; timer: unknown }[] = [];

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  schedule(_source: AnyActorRef, target: AnyActorRef, event: AnyEventObject, delayMs: number, id?: string) {
    const timer = this.#clock.setTimeout(() => {
      this.#timers = this.#timers.filter((other) => other.timer !== timer);
      target.send(event);
    }, delayMs);
    this.#timers.push({ id, timer });
  }

  cancel(_source: AnyActorRef, id: string): void {
    const index = this.#timers.findLastIndex((each) => each.id === id);
    if (index >= 0) this.#clock.clearTimeout(this.#timers.splice(index, 1)[0]?.timer);
  }

  cancelAll(): void {
    for (const { timer } of this.#timers.splice(0)) this.#clock.clearTimeout(timer);
  }
}
