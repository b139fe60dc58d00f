// Knows whether the store that holds a lease is still there, by asking it.
import { randomDigits } from '../../core/id.js';
import type { Bus } from '../connection.js';

/** Only holders whose leases stand in someone's way are remembered. The oldest makes way. */
const SUSPECTS = 10_000;

export class Holders {
  readonly own = randomDigits(16);
  readonly #bus: Bus;
  /** When each was first and last asked in vain. */
  readonly #silent = new Map<string, { first: number; last: number }>();
  readonly #asking = new Set<string>();

  constructor(bus: Bus) {
    this.#bus = bus;
    bus.listen(`holder.${this.own}`, (asked) => asked.respond('here'));
    // Silence while this end was cut off says nothing about the others.
    bus.listeners.add(() => this.#silent.clear());
  }

  /** Answers from what is known, and asks again for the next time, so that a hung holder holds no claim up. */
  isGone(holder: string): boolean {
    if (holder === this.own) return false;
    void this.#ask(holder);
    const { first = 0, last = 0 } = this.#silent.get(holder) ?? {};
    const { nodeSilenceMs } = this.#bus.surroundings.limits;
    return last - first >= nodeSilenceMs && performance.now() - last < nodeSilenceMs;
  }

  async #ask(holder: string): Promise<void> {
    if (this.#asking.has(holder)) return;
    this.#asking.add(holder);
    const askedAt = performance.now();
    const answered = await this.#bus.ask(`holder.${holder}`);
    this.#asking.delete(holder);
    if (answered) return void this.#silent.delete(holder);
    this.#silent.set(holder, { first: this.#silent.get(holder)?.first ?? askedAt, last: askedAt });
    if (this.#silent.size > SUSPECTS) this.#silent.delete(this.#silent.keys().next().value as string);
  }
}
