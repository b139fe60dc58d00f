import { expect, it } from 'vitest';
import { initialTransition, transition } from 'xstate';
import { createCallboard } from '../../src/index.js';
import { callMachine } from '../../src/machines/index.js';
import { checkCallEvents } from '../../src/testing/index.js';
import { collect } from '../support/boards.js';
import { clockByDelay, lastStates, walk } from '../support/model.js';
import { puppet } from '../support/tools.js';

const input = { timeoutMs: 111, graceMs: 222 };
const error = { code: 'TOOL_FAILED', message: 'It broke.' };
const events = [
  { type: 'emit', kind: 'artifact', value: 1 },
  { type: 'cancel', reason: 'Enough.' },
  { type: 'finished' },
  { type: 'finished', error },
  { type: 'fault', error: { code: 'INVALID_OUTPUT', message: '' } },
];

it('takes every transition on a real call, whose stream and result agree with the chart', async () => {
  const options = { input, events, keyOf: ({ context }) => context.seal };
  const missing = await walk(callMachine, [options], async (inspect) => {
    const clock = clockByDelay();
    const hand = puppet();
    const board = await createCallboard({
      tools: [hand.tool],
      clock,
      inspect,
      limits: { cancelGraceMs: 222 },
    });
    const call = board.calls.start({ tool: 'puppet', timeoutMs: 111 });
    const stream = collect(call.events());
    const { ctx, finish, fail } = await hand.next();
    return {
      on: {
        emit: async () => expect(await ctx.emit(1)).toBe(true),
        cancel: () => call.cancel(),
        finished: (event) => (event.error ? fail(new Error()) : finish()),
        fault: () => ctx.emit(1n),
        'after deadline': () => clock.fire(111),
        'after grace': () => clock.fire(222),
      },
      states: () => board.inspector.actor('call', call.id).then(lastStates),
      async check({ value, output }) {
        if (value !== 'running') expect(await ctx.emit('late')).toBe(false);
        if (!output) return;
        const { status, stopped, error } = await call.result;
        expect([status, stopped, error?.code]).toEqual([output.status, output.stopped, output.error?.code]);
      },
      async end() {
        finish();
        expect(checkCallEvents(await stream)).toEqual([]);
        await board.close();
      },
    };
  });
  expect(missing).toEqual([]);
});

// A state is the chart's snapshot with what has been done on the way, so reaching them all covers every path.
it('on no path forwards after the seal, changes its cause, or gives other than one result', () => {
  const all = [
    ...events,
    ...callMachine.events.filter((type) => type.startsWith('xstate.')).map((type) => ({ type })),
  ];
  const reached = new Map([['start', { snapshot: initialTransition(callMachine, input)[0], results: 0 }]]);
  for (const { snapshot, results } of reached.values()) {
    expect(results).toBe(snapshot.value === 'terminal' ? 1 : 0);
    if (snapshot.status === 'done') continue;
    // Time alone leads on, so no call can stay without its result.
    expect(
      all.some(
        (event) =>
          event.type.startsWith('xstate.after') &&
          transition(callMachine, snapshot, event)[0].value !== snapshot.value,
      ),
    ).toBe(true);
    for (const event of all) {
      const [next, actions] = transition(callMachine, snapshot, event);
      const count = (name) => actions.filter(({ type }) => type === name).length;
      expect(count('forward')).toBe(Number(!next.context.seal && event.type === 'emit'));
      if (snapshot.context.seal) expect(next.context.seal).toEqual(snapshot.context.seal);
      const state = { snapshot: next, results: results + count('giveResult') };
      reached.set(JSON.stringify([next.value, next.context, state.results]), state);
    }
  }
  expect(new Set([...reached.values()].map(({ snapshot }) => snapshot.value))).toEqual(
    new Set(['running', 'sealed', 'terminal']),
  );
});
