// Looks for text or a pattern on a screen and in the output as it passes.
import { stripVTControlCharacters } from 'node:util';
import { createContext, Script } from 'node:vm';
import type { IBuffer } from '@xterm/headless';
import { invalid } from '../../core/errors.js';
import type { Search } from '../../core/ports/emulator.js';
import { textOfRows, textToEnd } from './xterm.js';

/** How much earlier output a match may reach back into. */
const WINDOW_CHARS = 16 * 1024;

/** Only a script's timeout can interrupt a regular expression. */
const test = new Script('texts.some((text) => pattern.test(text))');
const sandbox = createContext({});

/** Titles and other strings, whole or still arriving, and a control sequence cut off at the end. */
const NOT_SHOWN = /\x1b[\]P_^][^\x07\x1b]*(?:\x07|\x1b\\|\x1b?$)|\x1b(?:\[[0-?]*)?$/g;

export class Searcher {
  readonly #text: string | undefined;
  readonly #pattern: RegExp | undefined;
  readonly #patternMs: number;
  readonly #onScreen: boolean;
  readonly #decoder = new TextDecoder();
  #recent = '';

  constructor({ text, pattern, earlier }: Search, patternMs: number) {
    this.#text = text;
    this.#pattern = pattern === undefined ? undefined : new RegExp(pattern, 'm');
    this.#patternMs = patternMs;
    this.#onScreen = earlier === undefined;
  }

  /** Call it with each piece of output, after the emulator has had it. */
  found(buffer: IBuffer, bytes: Uint8Array | undefined): boolean {
    const raw = this.#recent + this.#decoder.decode(bytes, { stream: true });
    // From the start of a line if there is one, so that `^` keeps its meaning.
    const cut = Math.max(0, raw.length - WINDOW_CHARS);
    this.#recent = raw.slice(cut && Math.max(cut, raw.indexOf('\n', cut) + 1));
    const passing = stripVTControlCharacters(raw.replace(NOT_SHOWN, '')).replace(/\r+\n?/g, '\n');
    const texts = passing ? [passing] : [];
    if (this.#onScreen) {
      const rows = textOfRows(buffer, buffer.baseY, buffer.length);
      texts.push(rows, textToEnd(buffer, buffer.baseY));
    }
    return this.#hasText(texts) && this.#hasPattern(texts);
  }

  #hasText(texts: string[]): boolean {
    return this.#text === undefined || texts.some((text) => text.includes(this.#text as string));
  }

  #hasPattern(texts: string[]): boolean {
    if (!this.#pattern) return true;
    try {
      return test.runInContext(Object.assign(sandbox, { texts, pattern: this.#pattern }), {
        timeout: this.#patternMs,
      });
    } catch {
      const cause = `The pattern took more than ${this.#patternMs} ms (limits.patternMs).`;
      throw invalid(`${cause} Avoid repeats inside repeats, such as (a+)+, or wait for text.`);
    }
  }
}
