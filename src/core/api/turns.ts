// The public face of the next model request. The shapes are those that each provider's SDK accepts.
import type { CallResult } from './calls.js';
import type { Inbox } from './mail.js';
import type { ContentBlocks, Provider } from './shots.js';

export type TurnProvider = Exclude<Provider, 'mcp'>;

export interface ToolInputSchema {
  type: 'object';
  [keyword: string]: unknown;
}

/** One element of the `tools` of each provider's request. */
export interface ToolDefinitions {
  anthropic: { name: string; description: string; input_schema: ToolInputSchema };
  'openai-chat': {
    type: 'function';
    function: { name: string; description: string; parameters: ToolInputSchema };
  };
  'openai-responses': {
    type: 'function';
    name: string;
    description: string;
    parameters: ToolInputSchema;
    strict: false;
  };
  gemini: {
    functionDeclarations: { name: string; description: string; parametersJsonSchema: ToolInputSchema }[];
  };
  mcp: { name: string; description: string; inputSchema: ToolInputSchema };
}

/** One element of each provider's history. */
export interface TurnMessages {
  anthropic: {
    role: 'user';
    content: (
      | { type: 'tool_result'; tool_use_id: string; content: string; is_error?: true }
      | ContentBlocks['anthropic']
    )[];
  };
  'openai-chat':
    | { role: 'tool'; tool_call_id: string; content: string }
    | { role: 'user'; content: ContentBlocks['openai-chat'][] };
  'openai-responses':
    | { type: 'function_call_output'; call_id: string; output: string }
    | { role: 'user'; content: ContentBlocks['openai-responses'][] };
  gemini: {
    role: 'user';
    parts: (
      | { functionResponse: { id: string; name: string; response: { output: string } | { error: string } } }
      | ContentBlocks['gemini']
    )[];
  };
}

/** The images in a history, and the length of their base64. */
export interface SentTotals {
  images: number;
  bytes: number;
}

export interface TurnOptions<P extends TurnProvider = TurnProvider> {
  /** Whose screenshots to take. Its earlier turn, if still open, is released. */
  session?: string;
  /** Defaults to `anthropic`. */
  provider?: P;
  /** With `false`, screenshots are named in text. */
  vision?: boolean;
  /** The results of the calls that the model's last message asked for, each started with the model's id. */
  results?: CallResult[];
  /** Whose mail to take. */
  inbox?: Inbox;
  /** What the history holds already: the `sent` of the last committed turn. */
  sent?: SentTotals;
}

export interface Turn<P extends TurnProvider = TurnProvider> extends AsyncDisposable {
  /** Tool results, then screenshots, then mail. Empty if there is nothing to say. */
  readonly messages: TurnMessages[P][];
  /** The totals with these messages added. */
  readonly sent: SentTotals;
  /** The request went through: the shots are consumed and the mail is acknowledged. */
  commit(): Promise<void>;
  /** It failed: both are offered again. Does nothing after `commit`, and never rejects. */
  release(): Promise<void>;
}

export interface Turns {
  prepare<P extends TurnProvider = 'anthropic'>(options: TurnOptions<P>): Promise<Turn<P>>;
}
