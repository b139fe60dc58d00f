// An orchestrator that is itself a state chart. For each mail it opens a terminal, runs two checks side by
// side, and replies. Give it a host's pageUrl, and it does the same there.
import { actorsFor, createCallboard, shellTools } from 'callboard';
import { connect } from 'callboard/client';
import { assign, createActor, fromPromise, setup, toPromise } from 'xstate';

const CHECKS = ['git --version', 'node --version'];

function orchestrator(board) {
  const check = (command) => ({
    initial: 'running',
    states: {
      running: {
        invoke: {
          src: 'call',
          input: ({ context }) => ({ tool: 'exec', input: { command, cwd: context.task.toWorkspace } }),
          onDone: {
            target: 'done',
            actions: { type: 'note', params: ({ event }) => ({ command, ...event.output }) },
          },
        },
      },
      done: { type: 'final' },
    },
  });

  return setup({
    actors: {
      ...actorsFor(board),
      reply: fromPromise(async ({ input: { task, notes } }) => {
        await board.mail.reply(task.id, { from: 'coder', body: notes.toSorted().join('\n'), key: task.id });
        await board.mail.close(task.conversation);
      }),
    },
    actions: {
      note: assign(({ context }, { command, output, error }) => ({
        notes: [...context.notes, `${command}: ${error?.message ?? output.output.trim()}`],
      })),
    },
  }).createMachine({
    context: ({ input }) => ({ alias: input.alias, task: undefined, notes: [] }),
    invoke: { src: 'conversation', input: ({ context }) => ({ alias: context.alias }), onDone: '.finished' },
    initial: 'waiting',
    states: {
      waiting: {
        on: {
          'callboard.mail': { target: 'working', actions: assign({ task: ({ event }) => event.message }) },
        },
      },
      // Leaving this state, for whatever reason, cancels the calls and closes the terminal.
      working: {
        invoke: {
          src: 'terminal',
          input: ({ context }) => ({ cwd: context.task.toWorkspace, kind: 'workspace' }),
          onError: {
            actions: { type: 'note', params: ({ event }) => ({ command: 'terminal', error: event.error }) },
          },
        },
        type: 'parallel',
        states: Object.fromEntries(CHECKS.map((command, index) => [`check${index}`, check(command)])),
        onDone: 'replying',
        after: {
          60000: {
            target: 'replying',
            actions: { type: 'note', params: { command: 'the rest', error: { message: 'too slow' } } },
          },
        },
      },
      replying: { invoke: { src: 'reply', input: ({ context }) => context } },
      finished: { type: 'final' },
    },
  });
}

const [url] = process.argv.slice(2);
const board = await (url ? connect(url) : createCallboard({ tools: shellTools() }));

await board.mail.register({ name: 'user', kind: 'human' });
await board.mail.register({ name: 'coder', kind: 'agent' });
const { conversation: alias } = await board.mail.send({
  from: 'user',
  to: { name: 'coder', path: process.cwd() },
  body: 'Check the tools.',
});

await toPromise(createActor(orchestrator(board), { input: { alias } }).start());
for (const { from, body } of await board.mail.thread(alias)) console.log(`${from}:\n${body}`);
await board.close();
