// A board's tools as an MCP server, for one session. Stdio and HTTP share it.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { type CallToolResult, Server, type ServerContext, type Tool } from '@modelcontextprotocol/server';
import type { Callboard } from '../../core/api/board.js';
import type { CallEmission } from '../../core/api/calls.js';
import { noop } from '../../core/async.js';
import { clipped } from '../../core/clip.js';
import { newId } from '../../core/id.js';
import { lostShotsText, resultText } from '../../core/result-text.js';

export interface McpSeat {
  session: string;
  /** The name that it mails under, or `''`. */
  agent: string;
  /** Where commands start when the model names no directory. */
  cwd?: string;
}

/** A notification is a line for a person to glance at. */
const PROGRESS_CHARS = 4000;

/** The SDK queues for a stalled client without a bound, so a flood's notifications are thinned to this. */
const PROGRESS_ALLOWANCE = { chars: 2_000_000, charsPerMs: 20, envelopeChars: 100 };

const STARTS_IN_CWD = new Set(['exec', 'terminal_open']);

const { version } = createRequire(import.meta.url)('callboard/package.json') as { version: string };

/** A named client has the same session each time. Its name is registered here, since no tool may do that. */
export async function takeSeat(board: Callboard, name: string | undefined): Promise<McpSeat> {
  if (name === undefined) return { session: newId('mcp', 10), agent: '' };
  const { name: agent } = await board.mail.register({ name, kind: 'agent' });
  return { session: `mcp:${agent}`, agent };
}

function progressText(event: CallEmission): string {
  const value = event.type === 'progress' ? event.text : event.artifact;
  const text = typeof value === 'string' ? value : ((value as { text?: unknown } | null)?.text ?? null);
  return clipped(typeof text === 'string' ? text : JSON.stringify(value), PROGRESS_CHARS);
}

async function callTool(
  board: Callboard,
  { session, agent, cwd }: McpSeat,
  { name: tool, arguments: given = {} }: { name: string; arguments?: Record<string, unknown> },
  { signal, notify, _meta }: ServerContext['mcpReq'],
  resultChars: number,
): Promise<CallToolResult> {
  const input =
    cwd && STARTS_IN_CWD.has(tool) ? { ...given, cwd: resolve(cwd, String(given.cwd ?? '')) } : given;
  const call = board.calls.start({ tool, input, session, agent, signal });
  const progressToken = _meta?.progressToken;
  if (progressToken !== undefined) {
    const { chars, charsPerMs, envelopeChars } = PROGRESS_ALLOWANCE;
    const startedAt = performance.now();
    let spent = 0;
    // A cancel seals this end, so nothing more comes out of this loop but the result.
    for await (const event of call.events()) {
      if (event.type === 'result') break;
      if (spent > chars + charsPerMs * (performance.now() - startedAt)) continue;
      const params = { progressToken, progress: event.seq, message: progressText(event) };
      spent += params.message.length + envelopeChars;
      await notify({ method: 'notifications/progress', params }).catch(noop);
    }
  }
  const result = await call.result;
  const text = (words: string) => ({ type: 'text' as const, text: words });
  // Nobody reads the answer to a cancelled request, so its shots wait for the next.
  const shots = signal.aborted
    ? undefined
    : await board.shots.drain(session, { provider: 'mcp' }).catch(noop);
  return {
    content: [
      text(resultText(result, resultChars)),
      ...(shots ? [...lostShotsText(shots).map(text), ...shots.blocks] : []),
    ],
    isError: result.status !== 'ok',
  };
}

/** `reach` is asked at each request, so that it can find a host that has restarted. */
export function createMcpServer(
  reach: () => Promise<{ board: Callboard; seat: McpSeat }>,
  resultChars: number,
): Server {
  const server = new Server({ name: 'callboard', version }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', async () => ({
    tools: (await (await reach()).board.tools.definitions('mcp')) as Tool[],
  }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    const { board, seat } = await reach();
    return callTool(board, seat, params, mcpReq, resultChars);
  });
  return server;
}
