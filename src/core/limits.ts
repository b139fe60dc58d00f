// Every bound on a queue, a size or a wait, with its unit in its name and its reason above it.
import { invalid, quote } from './errors.js';
import { didYouMean } from './near.js';

const KiB = 1024;
const MiB = 1024 * KiB;
const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;

/** A longer delay overflows a timer, which then fires at once. */
export const MAX_DELAY_MS = 2 ** 31 - 1;

export const DEFAULT_LIMITS = {
  // Terminals
  /** Output kept for replay, per terminal. It is allocated as it is used. */
  ringBytes: MiB,
  /** Viewers of one terminal: each costs a copy of the stream on its link. */
  viewersPerTerminal: 16,
  /** The program pauses when its fastest viewer trails by this much. */
  pauseBytes: MiB,
  /** A viewer this far behind is `lagged`, which bounds the memory that it pins. */
  lagBytes: 8 * MiB,
  /** A viewer that holds the program up and takes nothing for this long is `lagged`. */
  stallMs: 5 * SECOND,
  /** `write` resolves once its bytes are within this much of being read by the program. */
  inputBytes: 4 * MiB,
  /** Input from writers that do not wait. More is refused with `OVERFLOW`. */
  inputOverflowBytes: 64 * MiB,
  /** Time for processes to tidy up between TERM and KILL. */
  killGraceMs: 2 * SECOND,
  /** Live terminals: each holds a process, a thread and two descriptors. */
  terminals: 1024,
  /** Exited terminals kept for replay. The oldest goes first. */
  exitedTerminals: 256,
  /** How long an exited terminal is kept. */
  exitedTerminalMs: 24 * HOUR,
  /** Time for the platform to name a forwarded variable, so that a hung lookup cannot block `open`. */
  envLookupMs: SECOND,
  /** Command output handed to a model. Longer output keeps its head and its tail. */
  outputChars: 32_000,

  // Calls
  /** The deadline of a call that names none. */
  callTimeoutMs: 300 * SECOND,
  /** Time for a tool to stop after a cancel or a deadline, before its result goes out without it. */
  cancelGraceMs: 2 * SECOND,
  /** Tools running at once, counting those that ignore their cancel. */
  runningCalls: 10_000,
  /** How long an ended call's id stays sealed after it was last touched. */
  tombstoneMs: 60 * SECOND,
  /** Ended calls remembered. The least recently touched goes first. */
  tombstones: 100_000,
  /** All results kept for callers that join late. The oldest goes first. */
  resultsBytes: 64 * MiB,
  /** One input, artifact or output, as JSON. */
  artifactBytes: 4 * MiB,
  /** Its nesting, which keeps parsers at both ends off the end of their stacks. */
  artifactDepth: 128,
  /** `await ctx.emit()` waits while a reader trails by this much. */
  emitPauseBytes: 256 * KiB,
  /** Unread events of one call. A tool that overruns it ends as `OVERFLOW`. */
  unreadCallBytes: 64 * MiB,
  /** Unread events of all calls together. */
  unreadBoardBytes: 256 * MiB,
  /** A watcher this far behind throws `LAGGED`, since it may hold nothing up. */
  watcherBytes: 16 * MiB,
  /** Open watchers of one kind: each gets a copy of every event. */
  watchers: 256,

  // Screenshots

  // Mail

  // Links
  /** How long a lost link's calls, views and leases are held for its return. */
  linkGraceMs: 30 * SECOND,
  /** Silence after which a link pings. The same again with no answer and it counts as lost. */
  pingMs: 10 * SECOND,
  /** The first wait before redialling. It doubles with each failure, and is jittered. */
  redialMinMs: 100,
  /** The longest wait before redialling. */
  redialMaxMs: 5 * SECOND,
  /** Time for a new connection to authenticate. */
  handshakeMs: 10 * SECOND,
  /** Connections that have not authenticated yet. The oldest makes way. */
  handshakes: 256,
  /** Links that one server holds, lost ones in their grace included. */
  links: 16_384,
  /** Open streams and unanswered requests on one link. */
  linkRequests: 65_536,
  /** Data sent on one stream and not yet taken by its reader. */
  streamWindowBytes: 512 * KiB,
  /** Large values in transit on a link at one time. It must fit the largest image. */
  linkValueBytes: 128 * MiB,
};

export type Limits = typeof DEFAULT_LIMITS;

export function resolveLimits(given: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS };
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(limits, name)) {
      throw invalid(`There is no limit ${quote(name)}.${didYouMean(name, Object.keys(limits))}`);
    }
    if (value === undefined) continue;
    const most = name.endsWith('Ms') ? MAX_DELAY_MS : Number.MAX_SAFE_INTEGER;
    if (!Number.isInteger(value) || value < 1 || value > most) {
      throw invalid(`limits.${name} must be a whole number from 1 to ${most}, not ${String(value)}.`);
    }
    limits[name as keyof Limits] = value;
  }
  return limits;
}
