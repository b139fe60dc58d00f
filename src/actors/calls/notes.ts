// Short copies of what a call was given and gave, for the inspector.
import type { CallNotes } from '../../core/api/inspector.js';
import { Fifo } from '../../core/fifo.js';

/** Every call pays for the first. Only one that someone has looked at pays for the second. */
const UNSEEN = { emissions: 10, chars: 300 };
const SEEN = { emissions: 200, chars: 2000 };
const VALUE_CHARS = 4000;

/** A copy, since a slice would keep the whole text alive. */
const cut = (text: string, chars: number) =>
  text.length > chars ? Buffer.from(`${text.slice(0, chars)}…`).toString() : text;

function withoutEnv(input: unknown, json: string): string {
  if (!json.includes('"env":{')) return json;
  const hidden = (env: object) => Object.fromEntries(Object.keys(env).map((name) => [name, '…']));
  return JSON.stringify(input, (key, value) =>
    key === 'env' && value instanceof Object ? hidden(value) : value,
  );
}

export class Notes {
  seal: CallNotes['seal'];
  readonly #input: string;
  readonly #late: CallNotes['late'];
  #emissions: Fifo<CallNotes['emissions'][number]> | undefined;
  #result: CallNotes['result'];
  #room = UNSEEN;

  constructor(input: unknown, json: string, late: CallNotes['late']) {
    this.#input = cut(withoutEnv(input, json), VALUE_CHARS);
    this.#late = late;
  }

  emitted(seq: number, at: number, type: 'artifact' | 'progress', json: string): void {
    this.#emissions ??= new Fifo();
    this.#emissions.push({ seq, at, type, text: cut(json, this.#room.chars) });
    if (this.#emissions.length > this.#room.emissions) this.#emissions.shift();
  }

  ended(stopped: boolean, durationMs: number, output: string | undefined): void {
    this.#result = { stopped, durationMs, output: output && cut(output, VALUE_CHARS) };
  }

  read(): CallNotes {
    this.#room = SEEN;
    const emissions = [...(this.#emissions ?? [])];
    const notes = { input: this.#input, emissions, seal: this.seal, result: this.#result, late: this.#late };
    return JSON.parse(JSON.stringify(notes));
  }
}
