// Spells this command as the person must type it, for hints that work as printed.
import { basename, relative } from 'node:path';

const shellWord = (text: string) =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

export function invocation(dataDir?: string): string {
  const script = process.argv[1] ?? 'callboard';
  // npm puts the command on PATH only for the programs that it runs.
  const installed = process.env.npm_command ? 'npx callboard' : 'callboard';
  const command = basename(script) === 'callboard' ? installed : `node ${shellWord(relative('.', script))}`;
  return dataDir ? `${command} --data-dir ${shellWord(dataDir)}` : command;
}
