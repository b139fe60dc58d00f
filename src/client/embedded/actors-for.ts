// A board's terminals, calls and conversations as actor logic to invoke or spawn.
import type { Callboard } from '../../core/api/board.js';
import { behind } from '../facade/board.js';
import { callLogic } from './call.js';
import { conversationLogic } from './conversation.js';
import { terminalLogic } from './terminal.js';

export function actorsFor(board: Callboard) {
  behind(board); // It throws for what is no board, such as a promise of one.
  return { terminal: terminalLogic(board), call: callLogic(board), conversation: conversationLogic(board) };
}
