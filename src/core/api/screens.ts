// The public face of terminals as an agent drives them.

export interface Screen {
  /** One for each row, right-trimmed. */
  lines: string[];
  /** Counted from 0. */
  cursor: { row: number; col: number };
  altScreen: boolean;
  title: string;
  /** The emulator started after the ring had wrapped, so it never saw the earliest output. */
  partial: boolean;
}

export interface WaitOptions {
  text?: string;
  /** The source of a regular expression, in which `^` and `$` match at each line. */
  pattern?: string;
  /** No output for this long. With `text` or `pattern`, after they have matched. */
  quietMs?: number;
  /** Look only at output from this offset on (a `bytesOut`), and not at what the screen shows already. */
  since?: number;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface WaitResult {
  /** False if the time ran out or the program ended first. */
  matched: boolean;
  screen: Screen;
}

export interface RunOptions {
  /** How long to wait for the command before answering `running`. */
  waitMs?: number;
  /** Aborting it ends the wait, not the command. */
  signal?: AbortSignal;
}

export interface RunResult {
  status: 'done' | 'running';
  /** `null` while running. */
  exitCode: number | null;
  /** Plain text, since the last look. */
  output: string;
  truncated: boolean;
}

export interface TerminalScreens {
  /** What the terminal shows after all its output so far. */
  screen(id: string): Promise<Screen>;
  /** Presses keys by tmux's names. As in tmux, anything else is typed as text. */
  keys(id: string, keys: string[]): Promise<void>;
  waitFor(id: string, options: WaitOptions): Promise<WaitResult>;
  /** Needs a terminal opened with `commands`. */
  run(id: string, command: string, options?: RunOptions): Promise<RunResult>;
  /** Looks at the last run again. */
  result(id: string, options?: RunOptions): Promise<RunResult>;
}
