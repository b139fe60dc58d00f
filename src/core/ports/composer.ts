// What a turn needs from the code that knows each provider's requests.
import type { CallResult } from '../api/calls.js';
import type { Message } from '../api/mail.js';
import type { TurnProvider } from '../api/turns.js';
import type { Block } from './images.js';

export interface TurnContent {
  results: CallResult[];
  shots: { blocks: Block[]; dropped: number; expired: number };
  mail: Message[];
}

/** Gives the provider's messages. `maxChars` bounds each result and each mail body. */
export type ComposeTurn = (provider: TurnProvider, content: TurnContent, maxChars: number) => Block[];
