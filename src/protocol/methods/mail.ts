// The rows for mail.
import * as z from 'zod';
import type { Conversation, Message, Participant, SendReceipt } from '../../core/api/mail.js';
import type { Request, StreamMethod } from '../method.js';
import { byId, count, id, label, none } from './common.js';

/** Half a surrogate pair has no UTF-8 form, so it would not come back from a store as it went in. */
const text = z.string().refine((value) => value.isWellFormed(), 'must not hold half of a surrogate pair');
const path = text.max(4096);

const participant = z
  .object({ name: label, kind: z.enum(['agent', 'human']) })
  .meta({ title: 'Participant' }) satisfies z.ZodType<Participant>;

export const message = z
  .object({
    id,
    conversation: z.string(),
    from: z.string(),
    to: z.string(),
    toHuman: z.boolean(),
    toWorkspace: z.string(),
    selfAddress: z.string(),
    replyAddress: z.string(),
    inReplyTo: z.string().nullable(),
    subject: z.string(),
    body: z.string(),
    sentAt: z.number(),
  })
  .meta({ title: 'Message' }) satisfies z.ZodType<Message>;

const conversation = z
  .object({
    alias: z.string(),
    state: z.enum(['open', 'held', 'closed']),
    workspace: z.string(),
    subject: z.string(),
    messages: count,
    createdAt: z.number(),
    updatedAt: z.number(),
  })
  .meta({ title: 'Conversation' }) satisfies z.ZodType<Conversation>;

const receipt = z
  .object({ id, conversation: z.string(), status: z.enum(['queued', 'held']), warnings: z.array(z.string()) })
  .meta({ title: 'SendReceipt' }) satisfies z.ZodType<SendReceipt>;

const address = z.union(
  [text.max(8192), z.object({ name: label, path: path.optional(), alias: label.optional() })],
  'expected an address: "name[@[path][.alias]]" or { name, path, alias }',
);
const letter = { from: label, body: text, key: text.min(1).max(512).optional() };
export const inbox = { name: label, conversation: label.optional(), workspace: path.optional() };
export const page = { limit: z.int().positive().optional(), after: id.optional() };
const byAlias = z.object({ alias: label });

export const mailRequests = {
  'mail.register': { about: 'Adds a participant, if it is new.', params: participant, result: participant },
  'mail.participants': { about: 'Every participant, by name.', params: none, result: z.array(participant) },
  'mail.send': {
    about: 'Stores a message, and answers once it is on disk.',
    params: z.object({
      ...letter,
      to: address,
      subject: text.max(4096).optional(),
      alias: label.optional(),
      workspace: path.optional(),
    }),
    result: receipt,
  },
  'mail.reply': {
    about: 'Answers a message in its conversation.',
    params: z.object({ ...letter, messageId: id }),
    result: receipt,
  },
  'mail.ack': { about: 'Marks a delivered message as dealt with.', params: byId, resend: true },
  'mail.release': {
    about: 'Gives a message back, if it is still under that lease.',
    params: z.object({ id, lease: id }),
    resend: true,
  },
  'mail.wait': {
    about: 'Answers when an inbox has mail to receive.',
    params: z.object(inbox),
    resend: true,
    waits: true,
  },
  'mail.pending': {
    about: "An inbox's unacknowledged mail, oldest first, held mail excepted.",
    params: z.object({ ...inbox, ...page }),
    result: z.array(message),
  },
  'mail.thread': {
    about: "A conversation's messages, oldest first.",
    params: byAlias.extend(page),
    result: z.array(message),
  },
  'mail.conversations': {
    about: 'Conversations, oldest first.',
    params: z.object(page),
    result: z.array(conversation),
  },
  'mail.resume': { about: 'Reopens a held conversation.', params: byAlias, result: conversation },
  'mail.close': { about: 'Closes a conversation for good.', params: byAlias, result: conversation },
} satisfies Record<string, Request>;

export const mailStreams = {
  'mail.follow': {
    about:
      "A conversation's messages from after `after`, and its states, until it closes. It need not exist yet.",
    params: byAlias.extend({ after: id.optional() }),
    item: z.union([
      z.object({ type: z.literal('mail'), message }),
      z.object({ type: z.literal('state'), conversation }),
    ]),
  },
  'mail.receive': {
    about: "Leases an inbox's mail as it is wanted. Closing the stream releases what is not acknowledged.",
    params: z.object(inbox),
    item: z.object({ message, lease: id }),
    controls: {
      want: {
        about: 'Says how many messages the reader has asked for since the stream opened.',
        params: z.object({ total: count }),
        resend: true,
      },
    },
  },
} satisfies Record<string, StreamMethod>;
