// What the browser tools need from a browser.
import type { Size } from '../tiles.js';

export interface BrowserOptions {
  /** Chrome or Chromium. Defaults to `CALLBOARD_BROWSER`, else the first found on PATH. */
  executablePath?: string;
  /** Allows `file:` URLs within the board's roots. */
  allowFile?: boolean;
  /** In CSS pixels. Defaults to 1280x720. */
  viewport?: Size;
}

export interface Visit {
  url: string;
  title: string;
  /** Null when no request was made, as for a change of fragment. */
  status: number | null;
  /** False if images or other resources were still loading. */
  loaded: boolean;
}

export interface Framing {
  fullPage?: boolean;
  selector?: string;
}

export interface Capture {
  png: Uint8Array;
  url: string;
  /** What the picture leaves out, if anything. */
  note?: string;
}

/** A session's page, for the length of one call. */
export interface Tab {
  navigate(url: URL): Promise<Visit>;
  screenshot(framing: Framing): Promise<Capture>;
}

export interface TabRequest {
  session: string;
  options: BrowserOptions;
  signal: AbortSignal;
}

/** Runs `work` once the session's earlier work has ended. */
export type UseTab = <T>(request: TabRequest, work: (tab: Tab) => Promise<T>) => Promise<T>;
