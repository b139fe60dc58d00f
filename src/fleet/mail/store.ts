// The mail store on JetStream, which any number of boards share. A board keeps none of it in memory.
import { nameKey } from '../../core/address.js';
import type { Participant } from '../../core/api/mail.js';
import { Lanes } from '../../core/lanes.js';
import { pageOf, sizeOfConversation, sizeOfMessage } from '../../core/mail-page.js';
import type {
  Append,
  ConversationRow,
  InboxFilter,
  MailListener,
  MailStore,
  MessageRow,
  PageQuery,
} from '../../core/ports/mail-store.js';
import type { Bus } from '../connection.js';
import { inWaves, type Stored } from '../shelf.js';
import { append } from './append.js';
import { Holders } from './holders.js';
import { Inboxes } from './inboxes.js';
import {
  type Draft,
  fateOf,
  isHeld,
  type LogPage,
  removeMarker,
  rowOf,
  type Shelves,
  SUBJECT,
  storedDraft,
} from './records.js';

/** `names` is absent when mail may have become deliverable to anyone in the conversation. */
type Bell = { alias: string; names?: string[] };

/** What a lost bell costs in time, against what each look costs NATS. */
const LOOKS_PER_SILENCE = 5;

export class NatsMailStore implements MailStore {
  readonly #bus: Bus;
  readonly #shelves: Shelves;
  readonly #inboxes: Inboxes;
  /** Writes on one message or conversation go in turn, and closing waits for them all. */
  readonly #writes = new Lanes();
  readonly #looking: NodeJS.Timeout;

  constructor(bus: Bus, shelves: Shelves, listener: MailListener) {
    this.#bus = bus;
    this.#shelves = shelves;
    this.#inboxes = new Inboxes(shelves, new Holders(bus, () => listener.unsure()));
    bus.listen('bell', (message) => {
      const { alias, names } = message.json<Bell>();
      listener.changed(alias);
      for (const name of names ?? []) listener.deliverable(name, alias);
      if (!names) listener.unsure();
    });
    // A bell can be lost with a connection or with its writer, and none rings for a holder that has died.
    bus.listeners.add((up) => up && listener.unsure());
    this.#looking = setInterval(
      () => listener.unsure(),
      bus.surroundings.limits.nodeSilenceMs / LOOKS_PER_SILENCE,
    );
  }

  register({ name, kind }: Participant): Promise<Participant> {
    return this.#writes.run(`name ${nameKey(name)}`, async () => {
      await this.#shelves.log.swap(SUBJECT.name(nameKey(name)), { name, kind }, 0);
      return (await this.participant(name)) as Participant;
    });
  }

  async participant(name: string) {
    return (await this.#shelves.log.last<Participant>(SUBJECT.name(nameKey(name))))?.value;
  }

  async participants(): Promise<Participant[]> {
    const { log } = this.#shelves;
    const found = await inWaves(await log.subjects('name.*'), (subject) => log.last<Participant>(subject));
    return found
      .flatMap((each) => each?.value ?? [])
      .sort((a, b) => (nameKey(a.name) < nameKey(b.name) ? -1 : 1));
  }

  append(given: Append) {
    const { alias } = given.conversation;
    return this.#writes.run(`conversation ${alias}`, async () => {
      const outcome = await append(this.#shelves, given);
      const names = given.releaseHeld
        ? undefined
        : [...new Set(given.messages.map(({ message }) => message.to))];
      if (outcome === 'stored') this.#ring({ alias, names });
      return outcome;
    });
  }

  async conversation(alias: string) {
    return (await this.#shelves.log.last<LogPage>(SUBJECT.page(alias)))?.value.conversation;
  }

  async message(id: string) {
    const draft = await storedDraft(this.#shelves, id);
    return draft && rowOf(this.#shelves, draft);
  }

  async messageByKey(from: string, key: string) {
    const taken = await this.#shelves.state.last<{ draft: number }>(SUBJECT.key(from, key));
    const draft = taken && (await this.#shelves.log.at<Draft>(taken.value.draft));
    return draft && (await fateOf(this.#shelves, draft)) === 'stored'
      ? rowOf(this.#shelves, draft)
      : undefined;
  }

  conversations(page: PageQuery) {
    return pageOf(this.#conversationsAfter(page.after), page, sizeOfConversation);
  }

  thread(alias: string, page: PageQuery) {
    return pageOf(this.#threadAfter(alias, page.after), page, sizeOfMessage);
  }

  async queued(inbox: InboxFilter, page: PageQuery): Promise<MessageRow[]> {
    const drafts = await pageOf(this.#inboxes.queued(inbox, page.after), page, ({ value }) =>
      sizeOfMessage(value.row),
    );
    return drafts.map(({ value }) => ({ ...value.row, state: 'queued' }));
  }

  async hasDeliverable(inbox: InboxFilter): Promise<boolean> {
    for await (const _ of this.#inboxes.deliverable(inbox)) return true;
    return false;
  }

  claim(inbox: InboxFilter, limit: number, after?: string) {
    return this.#writes.run(`inbox ${JSON.stringify(inbox)}`, async () =>
      this.#bus.hurried ? [] : this.#inboxes.claim(inbox, limit, after),
    );
  }

  ack(id: string): Promise<boolean> {
    return this.#writes.run(`message ${id}`, async () => {
      const draft = await storedDraft(this.#shelves, id);
      if (!draft || (await isHeld(this.#shelves, draft))) return draft !== undefined;
      await removeMarker(this.#shelves, SUBJECT.marker(draft));
      this.#inboxes.forget(id);
      const { conversation: alias, to } = draft.value.row.message;
      this.#ring({ alias, names: [to] });
      return true;
    });
  }

  release(id: string, lease: string): Promise<void> {
    return this.#writes.run(`message ${id}`, async () => {
      const held = await this.#inboxes.release(id, lease);
      if (held) this.#ring({ alias: held.conversation, names: [held.to] });
    });
  }

  async close(): Promise<void> {
    this.#bus.hurried = true;
    clearInterval(this.#looking);
    await this.#writes.idle();
    // A lease that cannot be given back lapses, as a dead holder's does.
    await Promise.allSettled([...this.#inboxes.leased].map(([id, { lease }]) => this.release(id, lease)));
    await this.#bus.close();
  }

  #ring(bell: Bell): void {
    this.#bus.publish(`${this.#bus.prefix}.bell`, JSON.stringify(bell));
  }

  async *#conversationsAfter(after: string | undefined): AsyncIterable<ConversationRow> {
    const { log } = this.#shelves;
    let born = after === undefined ? undefined : await log.last<{ alias: string }>(SUBJECT.born(after));
    while ((born = await log.next<{ alias: string }>('born.*', born?.seq ?? 0))) {
      const row = await this.conversation(born.value.alias);
      if (row) yield row;
    }
  }

  async *#threadAfter(alias: string, after: string | undefined): AsyncIterable<MessageRow> {
    const { log } = this.#shelves;
    const last = await storedDraft(this.#shelves, after);
    let page: Stored<LogPage> | undefined;
    while ((page = await log.next<LogPage>(SUBJECT.page(alias), page?.seq ?? last?.value.base ?? 0))) {
      for (const seq of page.value.drafts) {
        if (seq > (last?.seq ?? 0)) yield rowOf(this.#shelves, (await log.at<Draft>(seq)) as Stored<Draft>);
      }
    }
  }
}
