// A small orchestrator that takes one task from mail to reply. A script stands in for the model.
// With --watch it goes slowly, and stays up afterwards, to be followed in the inspector.
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { browserTools, CallboardError, createCallboard, defineTool, serve } from 'callboard';
import { z } from 'zod';

const watching = process.argv.includes('--watch');
const stop = new AbortController();
const pause = (ms = 3000) => watching && sleep(ms, undefined, { signal: stop.signal });

const say = (topic, text) => console.log(`${topic.padEnd(11)}${text}`);

/** A badly behaved tool: it never looks at `ctx.signal`. */
const scan = defineTool({
  name: 'scan',
  description: 'Reports findings, and takes no notice of a cancel.',
  input: z.object({}),
  async run(_input, ctx) {
    for (let finding = 1; ; finding++) {
      await ctx.emit({ finding });
      await sleep(watching ? 1000 : 5, undefined, { ref: false });
    }
  },
});

/** Reads a view's backlog, then its live output, until `pattern` is there. */
async function readUntil(view, pattern) {
  let bytes = Buffer.from(view.backlog);
  if (pattern.test(bytes.toString())) return bytes;
  for await (const more of view.output) {
    bytes = Buffer.concat([bytes, more]);
    if (pattern.test(bytes.toString())) return bytes;
  }
  throw new Error(`The terminal ended without printing ${pattern}:\n${bytes}`);
}

/** Starts the site in a terminal, looks away, and picks its output up at the byte where it left. */
async function startSite(board, cwd) {
  const server = fileURLToPath(new URL('demo-server.js', import.meta.url));
  const { id, pid } = await board.terminals.open({ cwd, shell: process.execPath, args: [server] });
  const first = await board.terminals.attach(id);
  const seen = await readUntil(first, /http:\S+\r\n/);
  const [url] = seen.toString().match(/http:\S+/);
  say('terminal', `${id} (pid ${pid}) serves ${url} from the mail's workspace`);
  await first.detach();

  for (const visit of [1, 2, 3]) await (await fetch(`${url}?visit=${visit}`)).text();

  const second = await board.terminals.attach(id, { since: seen.length });
  const missed = await readUntil(second, /visit=3\r\n/);
  await second.detach();
  const lines = missed.toString().trim().split('\r\n');
  say('resume', `detached at byte ${seen.length}, resumed at byte ${second.since}: ${lines.join(', ')}`);
  return url;
}

async function cancelStubbornTool(board, session) {
  const call = board.calls.start({ tool: 'scan', session });
  const types = [];
  for await (const event of call.events()) {
    types.push(event.type);
    if (types.length === 3) await call.cancel('That is enough.');
  }
  const { status, stopped } = await call.result;
  const { late } = await board.calls.get(call.id);
  say('cancel', `scan gave ${types.join(', ')}; status ${status}, stopped ${stopped}`);
  say('', `${late.afterCancel} later artifacts were dropped at the source`);
}

async function use(board, session, tool, input) {
  const { output, error } = await board.calls.start({ tool, input, session }).result;
  if (error) throw new CallboardError(error.code, error.message);
  return output;
}

/** Gives the content blocks that belong in the session's next model request. */
async function lookAt(board, session, url) {
  await use(board, session, 'browser_navigate', { url });
  const { turnAttachment } = await use(board, session, 'browser_screenshot', {});
  await pause(8000);
  const { blocks } = await board.shots.drain(session, { provider: 'anthropic' });
  const { source } = blocks.find(({ type }) => type === 'image');
  say(
    'screenshot',
    `${turnAttachment}, then drained as ${source.media_type}, ${source.data.length} base64 characters`,
  );
  say('', `${await board.shots.pending(session)} left in the outbox`);
  return blocks;
}

/** The agent's side: one task, acknowledged only once it is answered. */
async function work(board) {
  for await (const task of board.mail.receive('coder')) {
    say('mail', `${task.from} to ${task.selfAddress}: ${task.body}`);
    const session = task.conversation;
    await pause();
    const url = await startSite(board, task.toWorkspace);
    await pause();
    await cancelStubbornTool(board, session);
    await pause();
    await lookAt(board, session, url);
    await board.mail.reply(task.id, {
      from: 'coder',
      body: `The site is up at ${url} and I have a screenshot.`,
    });
    await task.ack();
    return;
  }
}

/** The person's side. */
async function ask(board, workspace) {
  await board.mail.register({ name: 'user', kind: 'human' });
  await board.mail.register({ name: 'coder', kind: 'agent' });
  const to = { name: 'coder', path: workspace };
  await board.mail.send({ from: 'user', to, subject: 'The site', body: 'Start the site and look at it.' });
}

async function waitForPage(board, server) {
  say('watch', `waiting for you to open ${server.pageUrl}`);
  for await (const { kind } of await board.inspector.watch()) if (kind === 'link') break;
  await pause();
}

const scratch = await mkdtemp(join(tmpdir(), 'callboard-demo-'));
const workspace = join(scratch, 'site');
const board = await createCallboard({ tools: [scan, ...browserTools()], dataDir: join(scratch, 'data') });

// Closing the board ends whatever is being waited for, so an interrupt takes the same way out.
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, () => {
    stop.abort();
    void board.close();
  });
}

const server = watching ? await serve(board) : undefined;
try {
  if (server) await waitForPage(board, server);
  await mkdir(workspace);
  await writeFile(
    join(workspace, 'index.html'),
    '<body style="background: teal; color: white"><h1>It works</h1>',
  );
  await ask(board, workspace);
  await work(board);
  const [reply] = await board.mail.pending({ name: 'user' });
  say('reply', `${reply.from} to ${reply.selfAddress}: ${reply.body}`);
  if (server) {
    say('watch', 'the host stays up until Ctrl-C');
    await once(stop.signal, 'abort');
  }
} catch (error) {
  const interrupted = stop.signal.aborted;
  if (!interrupted && !(error instanceof CallboardError)) throw error;
  console.error(interrupted ? 'Interrupted.' : `${error.message} (${error.code})`);
  process.exitCode = interrupted ? 130 : 1;
} finally {
  await board.close();
  await server?.close();
  await rm(scratch, { recursive: true });
  say('closed', 'the board has ended its processes, and the scratch directory is removed');
}
