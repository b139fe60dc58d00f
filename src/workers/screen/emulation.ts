// One terminal's emulator: parses its output, and answers questions about it.
import type { Screen } from '../../core/api/screens.js';
import type { TerminalSize } from '../../core/api/terminals.js';
import { asRefusal, infoOf } from '../../core/errors.js';
import {
  type EmulatorOptions,
  type FromEmulator,
  MARK_OSC,
  type Mark,
  type Question,
} from '../../core/ports/emulator.js';
import { repaint } from './repaint.js';
import { Searcher } from './search.js';
import { Transcript } from './transcript.js';
import { createXterm, rowText, trimSpaces, type Xterm } from './xterm.js';

type Report = FromEmulator extends infer Each ? (Each extends unknown ? Omit<Each, 'screen'> : never) : never;

/** An unfinished escape sequence longer than this is not carried into a repaint. */
const UNFINISHED_BYTES = 64 * 1024;
const TITLE_CHARS = 1024;
const NOTHING = new Uint8Array();

export class Emulation {
  readonly #options: EmulatorOptions;
  readonly #report: (report: Report) => void;
  readonly #xterm: Xterm;
  readonly #searches = new Map<number, Searcher>();
  #run: { id: number; transcript: Transcript } | undefined;
  #lastPrompt = 0;
  #title = '';
  #replaying = false;
  /** The escape sequence that the output stopped in the middle of. */
  #unfinished: Uint8Array = NOTHING;

  constructor(options: EmulatorOptions, report: (report: Report) => void) {
    this.#options = options;
    this.#report = report;
    this.#xterm = createXterm({ cols: options.cols, rows: options.rows });
    const { terminal } = this.#xterm;
    terminal.onTitleChange((title) => {
      this.#title = title.slice(0, TITLE_CHARS).toWellFormed();
    });
    terminal.onData((text) => this.#replaying || report({ type: 'replied', text }));
    terminal.parser.registerOscHandler(MARK_OSC, (payload) => {
      this.#onMark(payload);
      return true;
    });
  }

  write(bytes: Uint8Array, replay: boolean): void {
    const { internals } = this.#xterm;
    this.#replaying = replay;
    internals.writeSync(bytes);
    if (internals._inputHandler._parser.currentState === 0) {
      this.#unfinished = NOTHING;
    } else {
      const start = bytes.lastIndexOf(0x1b);
      const sofar = start >= 0 ? bytes.slice(start) : Buffer.concat([this.#unfinished, bytes]);
      this.#unfinished = sofar.subarray(0, UNFINISHED_BYTES);
    }
    for (const id of this.#searches.keys()) this.#search(id, bytes);
  }

  resize({ cols, rows }: TerminalSize): void {
    this.#run?.transcript.settle();
    this.#xterm.terminal.resize(cols, rows);
  }

  ask(id: number, question: Question): void {
    const answer = (value: unknown) => this.#report({ type: 'answer', id, value });
    switch (question.kind) {
      case 'screen':
        return answer(this.#screen());
      case 'cursorKeys':
        return answer(this.#xterm.terminal.modes.applicationCursorKeysMode);
      case 'repaint':
        return answer(this.#repaint());
      case 'look': {
        const run = this.#run?.id === question.given.run ? this.#run : undefined;
        return answer(run?.transcript.look() ?? { output: '', truncated: false });
      }
      case 'search':
        this.#searches.set(id, new Searcher(question.given, this.#options.patternMs));
        return this.#search(id, question.given.earlier);
    }
  }

  forget(id: number): void {
    this.#searches.delete(id);
  }

  close(): void {
    this.#xterm.terminal.dispose();
  }

  #screen(): Screen {
    const { rows, cols, buffer } = this.#xterm.terminal;
    const { active } = buffer;
    return {
      lines: Array.from({ length: rows }, (_, row) => trimSpaces(rowText(active, active.baseY + row))),
      cursor: { row: active.cursorY, col: Math.min(active.cursorX, cols - 1) },
      altScreen: active.type === 'alternate',
      title: this.#title,
      partial: this.#options.partial,
    };
  }

  /** It ends with the start of whatever the next live byte continues. */
  #repaint(): Uint8Array {
    const halfCharacter = this.#xterm.internals._inputHandler._utf8Decoder.interim.filter(Boolean);
    const tail = this.#unfinished.length > 0 ? this.#unfinished : halfCharacter;
    return new Uint8Array(Buffer.concat([Buffer.from(repaint(this.#xterm, this.#title)), tail]));
  }

  #search(id: number, bytes: Uint8Array | undefined): void {
    try {
      if (!this.#searches.get(id)?.found(this.#xterm.terminal.buffer.active, bytes)) return;
      this.#report({ type: 'answer', id, value: this.#screen() });
    } catch (thrown) {
      this.#report({ type: 'answer', id, error: infoOf(asRefusal(thrown)) });
    }
    this.#searches.delete(id);
  }

  #onMark(payload: string): void {
    const [key, kind, first, second] = payload.split(';');
    if (key !== this.#options.markKey) return;
    const mark = this.#follow(kind, Number(first), Number(second));
    if (mark) this.#report({ type: 'marked', mark });
  }

  /** Runs and prompts only count upwards, so a mark that is printed again changes nothing. */
  #follow(kind: string | undefined, number: number, exitCode: number): Mark | undefined {
    const { terminal } = this.#xterm;
    if (kind === 'start' && number > (this.#run?.id ?? 0)) {
      this.#run?.transcript.finish();
      this.#run = { id: number, transcript: new Transcript(terminal, this.#options.outputChars) };
      return { kind, run: number };
    }
    if (kind === 'end' && number >= (this.#run?.id ?? 0)) {
      this.#run?.transcript.finish();
      return { kind, run: number, exitCode };
    }
    if (kind === 'back' && number > this.#lastPrompt) {
      this.#lastPrompt = number;
      this.#run?.transcript.finish();
      return { kind, prompt: number, exitCode };
    }
    return kind === 'ready' ? { kind, prompt: number, column: terminal.buffer.active.cursorX } : undefined;
  }
}
