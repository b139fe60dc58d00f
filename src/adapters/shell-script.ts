// The start-up file that makes bash or sh report on its commands.
//
// The marks hold a key that lives only in a shell variable, and numbers that only count upwards, so
// output cannot forge one. `end` follows the command; `back` and `ready` stand at either end of the
// prompt, which still comes when Ctrl-C or a syntax error has cut `end` off.
import { MARK_OSC } from '../core/ports/emulator.js';

export const shellQuote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** A pager waits for a key that an agent does not know to press. */
const NO_PAGER = {
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GH_PAGER: 'cat',
  MANPAGER: 'cat',
  SYSTEMD_PAGER: 'cat',
  AWS_PAGER: '',
};

/** The personal files of a login shell and of an interactive one. Not /etc/profile, which resets PATH. */
const START_UP = {
  bash: `
for __cb_file in ~/.bash_profile ~/.bash_login ~/.profile /dev/null; do [ -r "$__cb_file" ] && break; done
. "$__cb_file"
case $(<"$__cb_file") in *.bashrc*) ;; *) [ ! -r ~/.bashrc ] || . ~/.bashrc ;; esac`,
  sh: `
[ ! -r ~/.profile ] || . ~/.profile
[ ! -r "\${ENV-}" ] || . "$ENV"`,
};

const KEEP_PATH = `
while [ -n "$__cb_path" ]; do
  case ":$PATH:" in *":\${__cb_path%%:*}:"*) ;; *) PATH=$PATH:\${__cb_path%%:*} ;; esac
  __cb_path=\${__cb_path#*:}
done`;

const mark = (body: string) => `\x1b]${MARK_OSC};\${__cb_key-};${body}\x07`;

/** In bash a hook counts the prompts, so that expanding PS1 by hand repeats an old number. */
const PROMPT = {
  bash: `
__cb_back='\\[${mark(`back;\${__cb_prompts-};$?`)}\\]'
__cb_ready='\\[${mark(`ready;\${__cb_prompts-}`)}\\]'
__cb_count() { local status=$?; __cb_prompts=$((__cb_prompts + 1)); __cb_wrap; return $status; }
__cb_hook='{ __cb_count && :; } 2>/dev/null'
__cb_mend() {
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then PROMPT_COMMAND[999]=$__cb_hook
  elif [[ \${PROMPT_COMMAND-} != *__cb_count* ]]; then PROMPT_COMMAND=\${PROMPT_COMMAND-}$'\\n'$__cb_hook; fi
}`,
  sh: `
__cb_back='${mark(`back;$((__cb_prompts = \${__cb_prompts-0} + 1));$?`)}'
__cb_ready='${mark(`ready;\${__cb_prompts-}`)}'
__cb_mend() { __cb_wrap; }`,
};

const FUNCTIONS = `
__cb_wrap() {
  PS1=\${PS1-}
  case $PS1 in "$__cb_back"*"$__cb_ready") return ;; esac
  case $PS1 in *"$__cb_back"*) PS1=\${PS1%%"$__cb_back"*}\${PS1#*"$__cb_back"} ;; esac
  case $PS1 in *"$__cb_ready"*) PS1=\${PS1%%"$__cb_ready"*}\${PS1#*"$__cb_ready"} ;; esac
  PS1=$__cb_back$PS1$__cb_ready
}
__cb_start() {
  __cb_status=$?
  command printf '%s\\033]${MARK_OSC};%s;start;%s\\007' "$2" "$__cb_key" "$1" 1<>/dev/tty
  return $__cb_status
}
__cb_end() {
  __cb_status=$?
  command printf '\\033]${MARK_OSC};%s;end;%s;%s\\007' "$__cb_key" "$1" "$__cb_status" 1<>/dev/tty
  __cb_mend
  return $__cb_status
}
__cb_mend`;

export interface ScriptOptions {
  dialect: 'bash' | 'sh';
  markKey: string;
  commandFile: string;
  /** The value of ENV before it was pointed at this script. */
  originalEnv: string | undefined;
  chosenEnv: string[];
}

export function startUpScript({
  dialect,
  markKey,
  commandFile,
  originalEnv,
  chosenEnv,
}: ScriptOptions): string {
  const pagers = Object.entries(NO_PAGER).filter(
    ([name]) => !chosenEnv.includes(name) && !chosenEnv.includes('PAGER'),
  );
  return [
    originalEnv === undefined ? 'unset ENV' : `ENV=${shellQuote(originalEnv)}`,
    '__cb_path=$PATH:',
    START_UP[dialect],
    KEEP_PATH,
    ...pagers.map(([name, value]) => `export ${name}=${shellQuote(value)}`),
    // What is typed here is plumbing, and must not push the user's own history out of its file.
    'unset HISTFILE',
    `__cb=${shellQuote(commandFile)} __cb_key=${markKey} __cb_prompts=0`,
    PROMPT[dialect],
    FUNCTIONS,
    '',
  ].join('\n');
}

/**
 * `&& :` keeps a status for `$?` without tripping `set -e`, and /dev/null keeps `set -x` quiet. Redirecting
 * `eval` to the terminal makes the shell undo an `exec >file` afterwards, which would hide the prompt.
 */
export function commandScript(run: number, command: string, display: string): string {
  const start = `{ __cb_start ${run} ${shellQuote(display)} && :; } 2>/dev/null`;
  return `${start}; eval ${shellQuote(` ${command}`)} >&0 2>&0; { __cb_end ${run} && :; } 2>/dev/null\n`;
}
