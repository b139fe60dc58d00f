// Puts a turn's content where each provider allows it.
import type { CallResult } from '../core/api/calls.js';
import type { TurnProvider } from '../core/api/turns.js';
import type { ComposeTurn } from '../core/ports/composer.js';
import type { Block } from '../core/ports/images.js';
import { lostShotsText, resultText } from '../core/result-text.js';
import { BLOCK_SHAPES } from './blocks.js';
import { mailText } from './mail-text.js';

type Answer = CallResult & { text: string };

const fromUser = (field: string, blocks: Block[]) =>
  blocks.length > 0 ? [{ role: 'user', [field]: blocks }] : [];

/** Answers always come first and together. Images follow as the user's, which every model accepts. */
const LAYOUTS: Record<TurnProvider, (answers: Answer[], rest: Block[]) => Block[]> = {
  anthropic: (answers, rest) =>
    fromUser('content', [
      ...answers.map(({ callId, text, status }) => ({
        type: 'tool_result',
        tool_use_id: callId,
        content: text,
        ...(status !== 'ok' && { is_error: true }),
      })),
      ...rest,
    ]),
  'openai-chat': (answers, rest) => [
    ...answers.map(({ callId, text }) => ({ role: 'tool', tool_call_id: callId, content: text })),
    ...fromUser('content', rest),
  ],
  'openai-responses': (answers, rest) => [
    ...answers.map(({ callId, text }) => ({ type: 'function_call_output', call_id: callId, output: text })),
    ...fromUser('content', rest),
  ],
  gemini: (answers, rest) =>
    fromUser('parts', [
      ...answers.map(({ callId, tool, text, status }) => ({
        functionResponse: {
          id: callId,
          name: tool,
          response: { [status === 'ok' ? 'output' : 'error']: text },
        },
      })),
      ...rest,
    ]),
};

export const composeTurn: ComposeTurn = (provider, { results, shots, mail }, maxChars) => {
  const { text } = BLOCK_SHAPES[provider];
  // A provider refuses two answers to one call.
  const once = new Map(results.map((result) => [result.callId, result]));
  const answers = [...once.values()].map((result) => ({ ...result, text: resultText(result, maxChars) }));
  const letters = mail.map((message) => text(mailText(message, maxChars)));
  return LAYOUTS[provider](answers, [...lostShotsText(shots).map(text), ...shots.blocks, ...letters]);
};
