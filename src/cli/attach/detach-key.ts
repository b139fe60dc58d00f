// The key that leaves a terminal, in each form that a keyboard may send it.
import { InvalidArgumentError } from 'commander';

export const DEFAULT_DETACH_KEY = 'ctrl-]';

export interface DetachKey {
  name: string;
  /** Where the key is in `input`, or -1. */
  findIn(input: Buffer): number;
}

export function detachKey(typed: string): DetachKey {
  // Ctrl-[ is Escape, which starts every arrow key.
  const key = /^(?:ctrl[-+]|c-|\^)([a-z\\\]^_])$/i.exec(typed)?.[1]?.toLowerCase();
  if (!key) throw new InvalidArgumentError('Expected ctrl- and a letter or one of \\ ] ^ _, such as ctrl-q.');
  const code = key.charCodeAt(0);
  // A program such as vim may have switched the keyboard to xterm's or kitty's longer codes.
  const forms = [String.fromCharCode(code & 0x1f), `\x1b[27;5;${code}~`, `\x1b[${code};5u`];
  return {
    name: `Ctrl-${key.toUpperCase()}`,
    findIn(input) {
      const places = forms.map((form) => input.indexOf(form)).filter((at) => at >= 0);
      return places.length ? Math.min(...places) : -1;
    },
  };
}
