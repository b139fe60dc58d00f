// Reads a PTY and does nothing else with it.
import { spawn } from 'node-pty';
import { Tally } from '../terminal-peers.js';
import { answer } from './answer.js';

async function flood({ script, expected }) {
  const pty = spawn('/bin/sh', ['-c', script], { encoding: null });
  const tally = new Tally();
  pty.onData((bytes) => tally.add(bytes));
  const rate = await tally.flood(expected, () => pty.write('\n'));
  pty.kill();
  return rate;
}
answer({}, { flood });
