import { expect, it } from 'vitest';
import { conversationMachine } from '../../src/machines/index.js';
import { localBoard } from '../support/boards.js';
import { codeOf, withCast } from '../support/mail.js';
import { clockByDelay, walk } from '../support/model.js';

const mail = (fromHuman, toHuman) => ({ type: 'mail', fromHuman, toHuman, path: '' });

const variant = (stored, streak) => ({
  input: { alias: 'a', stored, workspace: '/w', streak, streakLimit: 1, idleMs: 77 },
  events: [mail(true, false), mail(false, true), mail(false, false)],
  keyOf: ({ context }) => context.streak,
});

it('takes every transition on a real conversation, whose store agrees with the chart', async () => {
  const missing = await walk(
    conversationMachine,
    [variant('open', 0), variant('held', 1)],
    async (inspect, { stored }, steps) => {
      const clock = clockByDelay();
      const board = await localBoard({
        clock,
        inspect,
        limits: { agentMessagesInARow: 1, conversationIdleMs: 77 },
      });
      await withCast(board);
      const send = ({ fromHuman, toHuman }) =>
        board.mail.send({
          from: fromHuman ? 'Ada' : 'coder',
          to: toHuman ? 'Ada' : 'reviewer@/w',
          alias: 'a',
          body: '.',
        });
      await send({ fromHuman: true });
      if (stored === 'held') await send({}).then(() => send({}));
      // The actor is let go, so that the path's first event rebuilds it from the store.
      if (!steps[0].event.type.startsWith('xstate.')) clock.fire(77);
      const storedState = async () => (await board.mail.conversations())[0].state;
      return {
        on: {
          mail: async (event) =>
            expect((await send(event)).status).toBe((await storedState()) === 'held' ? 'held' : 'queued'),
          resume: () => board.mail.resume('a'),
          close: () => board.mail.close('a'),
          async 'after idle'() {
            clock.fire(77);
            expect((await board.inspector.actor('conversation', 'a')).live).toBe(false);
          },
        },
        states: async () => [await storedState()],
        async check({ value }) {
          const thread = await board.inspector.thread('a');
          if (value === 'closed') expect(await codeOf(send({ fromHuman: true }))).toBe('CONVERSATION_CLOSED');
          else expect(thread.some(({ delivery }) => delivery === 'held')).toBe(value === 'held');
          expect((await board.inspector.actor('conversation', 'a')).state).toBe(value);
        },
        end: () => board.close(),
      };
    },
  );
  // A closed conversation is rebuilt only on trial, with no actor. The refusal checked above is that transition.
  expect(missing).toEqual(['restoring:always:0']);
});
