// The public face of mail.

export interface Participant {
  name: string;
  kind: 'agent' | 'human';
}

/** Who, in which directory, in which conversation. As text: `name[@[path][.alias]]`. */
export interface Address {
  name: string;
  path?: string;
  alias?: string;
}

export interface ReplyOptions {
  from: string;
  body: string;
  /** The same key from the same sender is one message, so a send can be retried. */
  key?: string;
}

export interface SendOptions extends ReplyOptions {
  to: string | Address;
  subject?: string;
  /** Names the conversation that this send starts. */
  alias?: string;
  /** The workspace of the conversation that this send starts. */
  workspace?: string;
}

export interface SendReceipt {
  id: string;
  /** The conversation's alias. */
  conversation: string;
  status: 'queued' | 'held';
  /** Codes, such as `NO_WORKSPACE`. */
  warnings: string[];
}

export interface Message {
  id: string;
  conversation: string;
  from: string;
  to: string;
  toHuman: boolean;
  /** The directory in which the recipient should work, or `''`. */
  toWorkspace: string;
  /** The recipient's own address, with that workspace. */
  selfAddress: string;
  /** The sender's address in this conversation. It has no path, so that the conversation's applies. */
  replyAddress: string;
  inReplyTo: string | null;
  subject: string;
  body: string;
  sentAt: number;
}

export interface Delivery extends Message {
  /** The message is dealt with, and will not come again. */
  ack(): Promise<void>;
  /** The message goes back, to be delivered again. */
  release(): Promise<void>;
}

export interface Conversation {
  alias: string;
  state: 'open' | 'held' | 'closed';
  workspace: string;
  /** The subject of its first message. */
  subject: string;
  messages: number;
  createdAt: number;
  updatedAt: number;
}

/** Whose mail, and optionally which part of it. */
export interface Inbox {
  name: string;
  conversation?: string;
  workspace?: string;
}

export interface PageOptions {
  limit?: number;
  /** The last message id, or alias, of the page before. */
  after?: string;
}

export type ThreadEvent = { type: 'mail'; message: Message } | { type: 'state'; conversation: Conversation };

export interface Mail {
  /** Idempotent. */
  register(participant: Participant): Promise<Participant>;
  participants(): Promise<Participant[]>;
  /** Resolves after the message is on disk. */
  send(options: SendOptions): Promise<SendReceipt>;
  reply(messageId: string, options: ReplyOptions): Promise<SendReceipt>;
  /** A handle, at once. When it ends, whatever it has not acknowledged is delivered again. */
  receive(
    name: string,
    options?: Omit<Inbox, 'name'> & { signal?: AbortSignal },
  ): AsyncIterableIterator<Delivery>;
  /** Resolves when there is mail to receive. Consumes nothing. */
  wait(inbox: Inbox, options?: { signal?: AbortSignal }): Promise<void>;
  /** The mail that `name` has not acknowledged, oldest first, held mail excepted. Consumes nothing. */
  pending(inbox: Inbox, page?: PageOptions): Promise<Message[]>;
  /** Oldest first. */
  thread(alias: string, page?: PageOptions): Promise<Message[]>;
  /** A handle, at once: the thread, then each new message and state, until it closes. Consumes nothing. */
  follow(
    alias: string,
    options?: { after?: string; signal?: AbortSignal },
  ): AsyncIterableIterator<ThreadEvent>;
  /** Oldest first. */
  conversations(page?: PageOptions): Promise<Conversation[]>;
  resume(alias: string): Promise<Conversation>;
  close(alias: string): Promise<Conversation>;
}
