// The public face of terminals.
import type { TerminalScreens } from './screens.js';

export interface TerminalOptions {
  /** Defaults to a new one. */
  id?: string;
  /** Absolute. Defaults to the first of `roots`, else the host's working directory. */
  cwd?: string;
  /** Your label for `cwd`, such as `workspace` or `home`. */
  kind?: string;
  /** A path, or a name on PATH. Defaults to the user's login shell. */
  shell?: string;
  args?: string[];
  /** The whole environment. Defaults to the host's, less Callboard's own secrets. */
  env?: Record<string, string | undefined>;
  /** Names to fill in when `env` lacks them. Defaults to `['SSH_AUTH_SOCK']`. */
  forwardEnv?: string[];
  cols?: number;
  rows?: number;
  /** Starts the emulator now instead of at first need, so that it sees all the output and answers queries. */
  screen?: boolean;
  /** Starts bash, else sh, set up for `run`. Implies `screen`. */
  commands?: boolean;
  /** The session whose tools may use this terminal. */
  session?: string;
}

export interface TerminalInfo {
  id: string;
  cwd: string;
  /** `''` if none was given. */
  kind: string;
  shell: string;
  /** `''` if none was given. */
  session: string;
  createdAt: number;
  cols: number;
  rows: number;
  /** The number of viewers. */
  attached: number;
  pid: number;
  /** `null` while alive; 128 + n after signal n. */
  exitCode: number | null;
  /** Whether a job other than the shell holds the terminal. False when unknown. */
  foreground: boolean;
  bytesOut: number;
}

export interface TerminalSize {
  cols: number;
  rows: number;
}

export interface AttachOptions extends Partial<TerminalSize> {
  /** The offset to replay from. Defaults to 0. */
  since?: number;
  /** With `screen`, the backlog repaints the screen and its modes instead of replaying the ring. */
  from?: 'ring' | 'screen';
  readOnly?: boolean;
}

export interface ViewEnd {
  reason: 'exited' | 'closed' | 'detached' | 'lagged' | 'disconnected';
  exitCode: number | null;
}

export type ViewEvent = { type: 'data'; data: Uint8Array } | ({ type: 'resize' } & TerminalSize);

export interface ViewStart extends TerminalSize {
  /** Output from before the attach. */
  backlog: Uint8Array;
  /** The offset of the first byte of `backlog`. */
  since: number;
  /** Whether bytes that were asked for have left the ring. */
  truncated: boolean;
  /** The offset at which live output starts. */
  offset: number;
}

export interface TerminalView extends Readonly<ViewStart>, AsyncDisposable {
  /** Live output. Leaving a loop over it does not detach: the next loop reads on from there. */
  readonly output: AsyncIterable<Uint8Array>;
  /** The same stream with its resizes, in order. Read this or `output`, not both. */
  events(): AsyncIterable<ViewEvent>;
  /** Never rejects, and does not wait for `output` to be read. */
  readonly ended: Promise<ViewEnd>;
  write(data: string | Uint8Array): Promise<void>;
  /** Reports this viewer's size. The terminal takes the minimum over its viewers. */
  resize(cols: number, rows: number): Promise<void>;
  /** Stops viewing. The program is not touched. */
  detach(): Promise<void>;
}

export interface Terminals extends TerminalScreens {
  supported(): Promise<boolean>;
  open(options?: TerminalOptions): Promise<TerminalInfo>;
  list(): Promise<TerminalInfo[]>;
  get(id: string): Promise<TerminalInfo | undefined>;
  /** Resolves once the bytes are within `limits.inputBytes` of being read. */
  write(id: string, data: string | Uint8Array): Promise<void>;
  /** Unlists the terminal at once and ends all its processes, without waiting for them. */
  close(id: string): Promise<void>;
  attach(id: string, options?: AttachOptions): Promise<TerminalView>;
}
