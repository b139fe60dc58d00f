// The list of live nodes. Each renews its own entry, and the server forgets one that is not renewed.
import type { Bus } from './connection.js';
import { inWaves, Shelf } from './shelf.js';
import { escaped } from './subjects.js';

export interface FleetNode {
  nodeId: string;
  /** Their names. */
  tools: string[];
  labels: Record<string, string>;
}

/** `instance` is new each time a node joins. */
type Entry = FleetNode & { instance: string };

export class Directory {
  readonly #shelf: Shelf;

  static async open(bus: Bus): Promise<Directory> {
    return new Directory(
      await Shelf.open(bus, 'nodes', { latestOnly: true, maxAgeMs: bus.surroundings.limits.nodeSilenceMs }),
    );
  }

  private constructor(shelf: Shelf) {
    this.#shelf = shelf;
  }

  async list(): Promise<FleetNode[]> {
    const found = await inWaves(await this.#shelf.subjects('*'), (subject) =>
      this.#shelf.last<Entry>(subject),
    );
    const nodes = found
      .flatMap((entry) => entry?.value ?? [])
      .map(({ nodeId, tools, labels }) => ({ nodeId, tools, labels }));
    return nodes.sort((a, b) => (a.nodeId < b.nodeId ? -1 : 1));
  }

  async has(nodeId: string): Promise<boolean> {
    return (await this.#shelf.last(escaped(nodeId))) !== undefined;
  }

  /** Takes the id from whoever has it. The result is for `renew`. */
  enter(entry: Entry): Promise<number> {
    return this.#shelf.put(escaped(entry.nodeId), entry);
  }

  /** Gives what the next renewal needs, or nothing if another node has taken the id. */
  async renew(entry: Entry, seq: number): Promise<number | undefined> {
    const subject = escaped(entry.nodeId);
    const renewed = await this.#shelf.swap(subject, entry, seq);
    if (renewed) return renewed;
    const found = await this.#shelf.last<Entry>(subject);
    if (found) return found.value.instance === entry.instance ? found.seq : undefined;
    // It has lapsed.
    return (await this.#shelf.swap(subject, entry, 0)) ?? 0;
  }

  async leave({ nodeId, instance }: Entry): Promise<void> {
    const found = await this.#shelf.last<Entry>(escaped(nodeId));
    if (found?.value.instance === instance) await this.#shelf.remove(found.seq);
  }
}
