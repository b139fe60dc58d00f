// A control plane: takes the links of nodes that dial it, and gives a board for each.
import { surroundingsOf } from '../client/connect.js';
import type { Clock } from '../core/clock.js';
import type { Limits } from '../core/limits.js';
import type { Logger } from '../core/log.js';
import { refuseMisspelt } from '../core/near.js';
import { LISTEN_OPTIONS, type ListenOptions, listen, sendText } from './listener.js';
import { type NodeEvent, type PlaneNode, Roster } from './roster.js';

export interface PlaneOptions extends ListenOptions {
  /** Only the limits on links apply. */
  limits?: Partial<Limits>;
  logger?: Logger;
  clock?: Clock;
}

export interface Plane extends AsyncDisposable {
  /** What `dial` takes. */
  url: string;
  token: string;
  /** The nodes that are linked, or within their grace. */
  list(): PlaneNode[];
  /** `joined` for each of those, then every change. It ends when `signal` aborts or the plane closes. */
  events(options?: { signal?: AbortSignal }): AsyncIterableIterator<NodeEvent>;
  close(): Promise<void>;
}

export async function acceptNodes(options: PlaneOptions = {}): Promise<Plane> {
  refuseMisspelt('acceptNodes', options, [...LISTEN_OPTIONS, 'limits', 'logger', 'clock']);
  const surroundings = surroundingsOf(options);
  const roster = new Roster(surroundings);
  const listener = await listen(
    surroundings,
    options,
    { admit: (hello) => roster.admit(hello), createLink: (hello, peer) => roster.link(hello, peer) },
    { '/healthz': { open: true, handle: (_, response) => sendText(response, 200, 'ok') } },
  );
  const close = () => listener.close().then(() => roster.close());
  return {
    url: listener.url,
    token: listener.token,
    list: () => roster.list(),
    events: (given) => roster.events(given?.signal),
    close,
    [Symbol.asyncDispose]: close,
  };
}
