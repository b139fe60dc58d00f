// The public face of inspection: what the page shows, for any program to read.
import type { Warning } from './board.js';
import type { CallInfo, CallResult } from './calls.js';
import type { Message, PageOptions } from './mail.js';

export type ActorKind = 'terminal' | 'call' | 'conversation' | 'link';

export interface ActorSummary {
  kind: ActorKind;
  id: string;
  /** The program, the tool, the subject or the peer. */
  title: string;
  session: string;
  /** A top-level state of its chart. */
  state: string;
  /** False once its actor has ended or been let go. */
  live: boolean;
  startedAt: number;
  /** Of a call that has ended. */
  status?: CallResult['status'];
}

/** With `forgotten`, the actor has left the list. */
export type ActorChange = ActorSummary & { forgotten?: true };

export interface ActorStep {
  /** Counts from 1. A gap is steps that have made way. */
  seq: number;
  at: number;
  /** The event's type, such as `cancel`, or `after grace` for a delay. Never its content. */
  event: string;
  /** The active leaf states afterwards, as dotted paths. Only their first parts are stable. */
  states: string[];
  /** The ids, in the chart's JSON, of the transitions taken. */
  transitions: string[];
}

/** Values are JSON text, which is cut short when it is long. */
export interface CallNotes {
  /** Without the values of a field `env`. */
  input: string;
  /** The latest that were forwarded. */
  emissions: { seq: number; at: number; type: 'artifact' | 'progress'; text: string }[];
  seal?: Pick<CallResult, 'status' | 'error'>;
  result?: Pick<CallResult, 'stopped' | 'durationMs'> & { output?: string };
  late: CallInfo['late'];
}

export interface ActorDetail extends ActorSummary {
  history: ActorStep[];
  call?: CallNotes;
}

export interface Overview {
  /** The host's time. */
  now: number;
  /** Live actors, by kind and then by state. */
  live: Record<string, Record<string, number>>;
  /** Since the board was made: `started` by kind, `results` by status, `late` by cause, `warnings` by code. */
  totals: Record<'started' | 'results' | 'late' | 'warnings', Record<string, number>>;
  /** The latest, oldest first. */
  warnings: (Warning & { at: number })[];
}

export interface OutboxInfo {
  session: string;
  shots: { path: string; origin: string; width: number; height: number; expiresInMs: number }[];
  /** Since the last drain. */
  dropped: number;
  expired: number;
}

export interface TrackedMessage extends Message {
  /** `delivered` is with a receiver of this host, and not yet acknowledged. */
  delivery: 'held' | 'queued' | 'delivered' | 'acknowledged';
  warnings: string[];
}

/** Nothing here consumes or changes anything. */
export interface Inspector {
  /** Every listed actor, then each as it changes. A slow reader skips to the present state. */
  watch(options?: { signal?: AbortSignal }): Promise<AsyncIterableIterator<ActorChange>>;
  actor(kind: ActorKind, id: string): Promise<ActorDetail | undefined>;
  overview(): Promise<Overview>;
  outboxes(): Promise<OutboxInfo[]>;
  /** A small data URL of a shot that waits in that session's outbox. */
  thumbnail(session: string, path: string): Promise<string | undefined>;
  thread(alias: string, page?: PageOptions): Promise<TrackedMessage[]>;
}
