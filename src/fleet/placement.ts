// Decides which node a call runs on, and records it where every orchestrator can see it.
import { setTimeout as sleep } from 'node:timers/promises';
import { Lazy } from '../core/async.js';
import { CallboardError, quote } from '../core/errors.js';
import { randomDigits } from '../core/id.js';
import { didYouMean } from '../core/near.js';
import type { Bus } from './connection.js';
import type { Directory } from './directory.js';
import { Shelf } from './shelf.js';
import { escaped, hashed } from './subjects.js';

export interface Place {
  nodeId: string;
  /** Of the tool, input, session and agent. */
  fingerprint: string;
  /** Tells the one who recorded it from everyone else. */
  nonce: string;
}

const RETRY_MS = 200;

export class Placement {
  readonly #bus: Bus;
  readonly #directory: Directory;
  readonly #calls: Lazy<Shelf>;
  readonly #sessions: Lazy<Shelf>;

  constructor(bus: Bus, directory: Directory) {
    const { fleetCallMs, fleetSessionMs } = bus.surroundings.limits;
    this.#bus = bus;
    this.#directory = directory;
    this.#calls = new Lazy(() => Shelf.open(bus, 'calls', { latestOnly: true, maxAgeMs: fleetCallMs }));
    this.#sessions = new Lazy(() =>
      Shelf.open(bus, 'sessions', { latestOnly: true, maxAgeMs: fleetSessionMs }),
    );
  }

  async find(id: string): Promise<Place | undefined> {
    return (await (await this.#calls.get()).last<Place>(hashed(id)))?.value;
  }

  /** Only the one caller for whom it is `first` may run the call. */
  async place(
    id: string,
    tool: string,
    session: string,
    fingerprint: string,
  ): Promise<Place & { first: boolean }> {
    const nonce = randomDigits(16);
    let place: Place | undefined;
    try {
      place = {
        nodeId: await (session ? this.#homeOf(session, tool) : this.#volunteer(tool)),
        fingerprint,
        nonce,
      };
      if (!(await (await this.#calls.get()).swap(hashed(id), place, 0)))
        throw new CallboardError('CONFLICT', 'The id is taken.');
    } catch (error) {
      place = await this.find(id);
      if (!place) throw error;
    }
    return { ...place, first: place.nonce === nonce };
  }

  /** A session moves only when its node has left the directory, and with it all that the session had. */
  async #homeOf(session: string, tool: string): Promise<string> {
    const sessions = await this.#sessions.get();
    const subject = hashed(session);
    for (;;) {
      const home = await sessions.last<{ nodeId: string }>(subject);
      const stays =
        home &&
        ((await this.#directory.has(home.value.nodeId)) ||
          (await this.#bus.ask(`node.${escaped(home.value.nodeId)}.here`)));
      // Written again now and then, so that a session in use never grows too old.
      if (stays && Date.now() - home.at < this.#bus.surroundings.limits.fleetSessionMs / 10)
        return home.value.nodeId;
      const nodeId = stays ? home.value.nodeId : await this.#volunteer(tool);
      if (await sessions.swap(subject, { nodeId }, home?.seq ?? 0)) return nodeId;
    }
  }

  /** The queue group picks one of the nodes that have the tool. Asking runs nothing, so it can be repeated. */
  async #volunteer(tool: string): Promise<string> {
    const deadline = performance.now() + this.#bus.surroundings.limits.natsWaitMs;
    for (; performance.now() < deadline; await sleep(RETRY_MS)) {
      const nodeId = /^[\w-]{1,64}$/.test(tool) && (await this.#bus.ask(`tool.${tool}`));
      if (nodeId) return nodeId;
      const tools = new Set((await this.#directory.list()).flatMap((node) => node.tools));
      if (!tools.has(tool))
        throw new CallboardError(
          'NO_TOOL',
          `No node of the fleet has a tool ${quote(tool)}.${didYouMean(tool, tools)}`,
        );
    }
    throw new CallboardError(
      'UNREACHABLE',
      `The nodes that have the tool ${tool} do not answer. Check their connection to NATS.`,
    );
  }
}
