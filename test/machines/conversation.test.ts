import { expect, test } from 'vitest';
import { initialTransition, transition } from 'xstate';
import { conversationMachine } from '../../src/machines/conversation.js';

const mail = (fromHuman, toHuman) => ({ type: 'mail', fromHuman, toHuman, path: '' });
const EVENTS = {
  'human to agent': mail(true, false),
  'agent to human': mail(false, true),
  'agent to agent': mail(false, false),
  resume: { type: 'resume' },
  close: { type: 'close' },
};

const restored = (stored, streak) =>
  initialTransition(conversationMachine, {
    alias: 'a',
    stored,
    workspace: '',
    streak,
    streakLimit: 2,
    idleMs: 1,
  })[0];

test.each([
  ['open', 1, 'agent to agent', 'open', 2, ['queue']],
  ['open', 2, 'agent to agent', 'held', 2, ['hold', 'warnHeld']],
  ['open', 2, 'agent to human', 'open', 2, ['queue']],
  ['open', 2, 'human to agent', 'open', 0, ['queue']],
  ['open', 2, 'resume', 'open', 0, []],
  ['open', 2, 'close', 'closed', 2, []],
  ['held', 2, 'agent to agent', 'held', 2, ['hold']],
  ['held', 2, 'agent to human', 'held', 2, ['hold']],
  ['held', 2, 'human to agent', 'open', 0, ['releaseHeld', 'queue']],
  ['held', 2, 'resume', 'open', 0, ['releaseHeld']],
  ['held', 2, 'close', 'closed', 2, []],
])('%s with a streak of %i, on %s, is %s with %i', (state, streak, event, ...expected) => {
  const [next, actions] = transition(conversationMachine, restored(state, streak), EVENTS[event]);
  const orders = actions.map(({ type }) => type).filter((type) => !type.startsWith('xstate.'));
  expect([next.value, next.context.streak, orders]).toEqual(expected);
});

test('a closed conversation takes no event', () => {
  expect(Object.values(EVENTS).filter((event) => restored('closed', 0).can(event))).toEqual([]);
});
