// `board.inspector`, on top of a service.
import type { Inspector } from '../../core/api/inspector.js';
import type { Service } from '../../protocol/table.js';
import { subscribe } from './iterate.js';

export function inspectorOf(service: Service): Inspector {
  return {
    watch: (options) => subscribe(service.open('inspector.watch', {}), options?.signal),
    actor: (kind, id) => service.request('inspector.actor', { kind, id }),
    overview: () => service.request('inspector.overview', {}),
    outboxes: () => service.request('inspector.outboxes', {}),
    thumbnail: (session, path) => service.request('inspector.thumbnail', { session, path }),
    thread: (alias, page) => service.request('inspector.thread', { ...page, alias }),
  };
}
