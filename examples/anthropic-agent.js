// A complete agent on Anthropic's SDK: ANTHROPIC_API_KEY=… node examples/anthropic-agent.js MODEL 'the task'
import { setTimeout as sleep } from 'node:timers/promises';
import Anthropic from '@anthropic-ai/sdk';
import { browserTools, createCallboard, mailTools, shellTools } from 'callboard';

const [model, task] = process.argv.slice(2);
if (!task) throw new Error('Give a model and a task.');
const anthropic = new Anthropic({ maxRetries: 0 });
const board = await createCallboard({ tools: [...shellTools(), ...browserTools(), ...mailTools()] });
const [session, agent] = ['main', 'assistant'];
const history = [{ role: 'user', content: task }];
let sent;

/** One request. The turn joins the history only if it went through, so a retry loses and repeats nothing. */
async function ask(tools, results) {
  for (let attempt = 1; ; attempt++) {
    const turn = await board.turns.prepare({
      provider: 'anthropic',
      session,
      results,
      sent,
      inbox: { name: agent },
    });
    try {
      const reply = await anthropic.messages.create({
        model,
        max_tokens: 8192,
        tools,
        messages: [...history, ...turn.messages],
      });
      await turn.commit();
      history.push(...turn.messages, { role: 'assistant', content: reply.content });
      sent = turn.sent;
      return reply.content;
    } catch (error) {
      await turn.release();
      const passing =
        error instanceof Anthropic.APIConnectionError || error.status === 429 || error.status >= 500;
      if (!passing || attempt === 5) throw error;
      await sleep(250 * 2 ** attempt);
    }
  }
}

try {
  await board.mail.register({ name: agent, kind: 'agent' });
  const tools = await board.tools.definitions('anthropic');
  let results = [];
  do {
    const content = await ask(tools, results);
    for (const block of content) if (block.type === 'text') console.log(block.text);
    const uses = content.filter((block) => block.type === 'tool_use');
    // All at once. A result never rejects, so every call gets its answer.
    results = await Promise.all(
      uses.map(({ id, name, input }) => board.calls.start({ id, tool: name, input, session, agent }).result),
    );
  } while (results.length > 0);
} finally {
  await board.close();
}
