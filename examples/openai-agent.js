// A complete agent on OpenAI's SDK: OPENAI_API_KEY=… node examples/openai-agent.js MODEL 'the task'
import { setTimeout as sleep } from 'node:timers/promises';
import { browserTools, createCallboard, mailTools, shellTools } from 'callboard';
import OpenAI from 'openai';

const [model, task] = process.argv.slice(2);
if (!task) throw new Error('Give a model and a task.');
const openai = new OpenAI({ maxRetries: 0 });
const board = await createCallboard({ tools: [...shellTools(), ...browserTools(), ...mailTools()] });
const [session, agent] = ['main', 'assistant'];
const history = [{ role: 'user', content: task }];
let sent;

/** One request. The turn joins the history only if it went through, so a retry loses and repeats nothing. */
async function ask(tools, results) {
  for (let attempt = 1; ; attempt++) {
    const turn = await board.turns.prepare({
      provider: 'openai-responses',
      session,
      results,
      sent,
      inbox: { name: agent },
    });
    try {
      const reply = await openai.responses.create({ model, tools, input: [...history, ...turn.messages] });
      await turn.commit();
      history.push(...turn.messages, ...reply.output);
      sent = turn.sent;
      return reply;
    } catch (error) {
      await turn.release();
      const passing =
        error instanceof OpenAI.APIConnectionError || error.status === 429 || error.status >= 500;
      if (!passing || attempt === 5) throw error;
      await sleep(250 * 2 ** attempt);
    }
  }
}

function start({ call_id: id, name, arguments: input }) {
  try {
    input = JSON.parse(input);
  } catch {
    // Passed on as text, which the tool refuses in words that the model can correct from.
  }
  return board.calls.start({ id, tool: name, input, session, agent }).result;
}

try {
  await board.mail.register({ name: agent, kind: 'agent' });
  const tools = await board.tools.definitions('openai-responses');
  let results = [];
  do {
    const reply = await ask(tools, results);
    if (reply.output_text) console.log(reply.output_text);
    // All at once. A result never rejects, so every call gets its answer.
    results = await Promise.all(reply.output.filter((item) => item.type === 'function_call').map(start));
  } while (results.length > 0);
} finally {
  await board.close();
}
