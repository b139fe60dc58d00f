import { describe, expect, it } from 'vitest';
import { createActor, createMachine, SimulatedClock } from 'xstate';
import { Delays } from '../../src/actors/delays.js';

const waiting = (ms, more = {}) => ({
  id: 'same',
  initial: 'waiting',
  states: {
    waiting: { after: { [ms]: 'late' }, on: { again: { target: 'waiting', reenter: true }, leave: 'left' } },
    late: {},
    left: {},
  },
  ...more,
});

describe.each([
  ["XState's scheduler", () => {}],
  ['Delays', (actor, clock) => Object.assign(actor.system, { scheduler: new Delays(clock) })],
])('%s', (_, install) => {
  function start(config) {
    const clock = new SimulatedClock();
    const actor = createActor(createMachine(config), { clock });
    install(actor, clock);
    return { actor: actor.start(), clock, state: () => actor.getSnapshot().value };
  }

  it('counts a delay afresh when its state is entered again', () => {
    const { actor, clock, state } = start(waiting(100));
    clock.increment(60);
    actor.send({ type: 'again' });
    clock.increment(99);
    expect(state()).toBe('waiting');
    clock.increment(1);
    expect(state()).toBe('late');
  });

  it('leaves no timer behind a stopped actor', () => {
    const { actor, clock } = start(waiting(100));
    expect(clock.timeouts.size).toBe(1);
    actor.stop();
    expect(clock.timeouts.size).toBe(0);
  });

  it("keeps a parent's delay when its child, with a delay of the same name, ends", () => {
    const child = waiting(100);
    child.states.left = { type: 'final' };
    const { actor, clock, state } = start(
      waiting(100, { invoke: { id: 'child', src: createMachine(child) } }),
    );
    actor.getSnapshot().children.child.send({ type: 'leave' });
    expect(clock.timeouts.size).toBe(1);
    clock.increment(100);
    expect(state()).toBe('late');
  });
});
