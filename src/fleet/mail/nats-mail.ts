// The `mail` option that puts a board's mail on JetStream.
import type { SharedMail } from '../../core/ports/mail-store.js';
import { Bus, checkedOptions, type NatsOptions } from '../connection.js';
import { Shelf } from '../shelf.js';
import { NatsMailStore } from './store.js';

/** It connects when the board first needs mail. */
export function natsMail(options: NatsOptions): SharedMail {
  checkedOptions(options ?? {});
  return {
    storeFor: (surroundings) => async (listener) => {
      const bus = await Bus.open(options, surroundings);
      try {
        const [log, state] = await Promise.all([
          Shelf.open(bus, 'mail', {}),
          Shelf.open(bus, 'mailstate', { latestOnly: true }),
        ]);
        const store = new NatsMailStore(bus, { log, state }, listener);
        await bus.nats.flush();
        return store;
      } catch (error) {
        await bus.close();
        throw error;
      }
    },
  };
}
