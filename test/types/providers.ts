// Compiles only while each provider's own SDK accepts what the board gives it.
import type Anthropic from '@anthropic-ai/sdk';
import type { Content, Tool } from '@google/genai';
import { browserTools, type Callboard } from 'callboard';
import type OpenAI from 'openai';
import type { Browser } from 'playwright-core';

declare const board: Callboard;
declare const browser: Browser;

(await board.tools.definitions('anthropic')) satisfies Anthropic.Tool[];
(await board.tools.definitions('openai-chat')) satisfies OpenAI.ChatCompletionTool[];
(await board.tools.definitions('openai-responses')) satisfies OpenAI.Responses.Tool[];
(await board.tools.definitions('gemini')) satisfies Tool[];

(await board.turns.prepare({})).messages satisfies Anthropic.MessageParam[];
(await board.turns.prepare({ provider: 'openai-chat' }))
  .messages satisfies OpenAI.ChatCompletionMessageParam[];
(await board.turns.prepare({ provider: 'openai-responses' }))
  .messages satisfies OpenAI.Responses.ResponseInput;
(await board.turns.prepare({ provider: 'gemini' })).messages satisfies Content[];

// @ts-expect-error One provider's messages are not another's.
(await board.turns.prepare({ provider: 'openai-chat' })).messages satisfies Anthropic.MessageParam[];

browserTools({ browser });
