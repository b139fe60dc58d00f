// The chart of each kind of actor.
import { callMachine } from './call.js';
import { conversationMachine } from './conversation.js';
import { linkMachine } from './link.js';
import { terminalMachine } from './terminal.js';

export const CHARTS = {
  terminal: terminalMachine,
  call: callMachine,
  conversation: conversationMachine,
  link: linkMachine,
};
