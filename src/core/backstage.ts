// The surroundings that a board shares with the servers and links attached to it.
import type { Clock } from './clock.js';
import type { Limits } from './limits.js';
import type { Logger } from './log.js';
import type { ActorLabel } from './ports/observer.js';

export interface Surroundings {
  limits: Limits;
  logger: Logger;
  clock: Clock;
}

export interface Backstage extends Surroundings {
  /** An XState `inspect` function that puts an actor on the board's list. In process only. */
  observe?(label: ActorLabel): (event: unknown) => void;
  /** Takes the data directory now instead of at first need, and gives its path. In process only. */
  claimDataDir?(): Promise<string>;
  /** Keeps a value out of the environment of every process that the board starts. In process only. */
  keepSecret?(value: string): void;
}
