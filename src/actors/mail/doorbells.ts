// Wakes those who wait on an inbox when the store says that it may have mail.
import { Wakeup } from '../../core/async.js';
import { CallboardError } from '../../core/errors.js';
import type { InboxFilter } from '../../core/ports/mail-store.js';

export class Doorbell {
  readonly #wakeup = new Wakeup();
  #rung = false;
  removed = false;

  ring(): void {
    this.#rung = true;
    this.#wakeup.wake();
  }

  /** Returns at once if it has rung since the last wait, so a ring during a look at the store is kept. */
  async wait(): Promise<void> {
    if (!this.#rung) await this.#wakeup.wait();
    this.#rung = false;
  }
}

const doorOf = (name: string, conversation = '') => `${name}@${conversation}`;

export class Doorbells {
  readonly #byDoor = new Map<string, Set<Doorbell>>();
  readonly #doors = new Map<Doorbell, string>();
  readonly #most: number;

  constructor(most: number) {
    this.#most = most;
  }

  add({ name, conversation }: InboxFilter): Doorbell {
    if (this.#doors.size >= this.#most) {
      const message = `${this.#most} receivers and waits are open (limits.mailWaiters). End one.`;
      throw new CallboardError('OVERFLOW', message);
    }
    const bell = new Doorbell();
    const door = doorOf(name, conversation);
    this.#doors.set(bell, door);
    this.#byDoor.set(door, (this.#byDoor.get(door) ?? new Set<Doorbell>()).add(bell));
    return bell;
  }

  /** Rings it a last time. */
  remove(bell: Doorbell): void {
    const door = this.#doors.get(bell);
    if (door === undefined) return;
    this.#doors.delete(bell);
    const peers = this.#byDoor.get(door);
    peers?.delete(bell);
    if (peers?.size === 0) this.#byDoor.delete(door);
    bell.removed = true;
    bell.ring();
  }

  ring(name: string, conversation: string): void {
    for (const door of [doorOf(name), doorOf(name, conversation)]) {
      for (const bell of this.#byDoor.get(door) ?? []) bell.ring();
    }
  }

  ringAll(): void {
    for (const bell of this.#doors.keys()) bell.ring();
  }

  close(): void {
    for (const bell of this.#doors.keys()) this.remove(bell);
  }
}
