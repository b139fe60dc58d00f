import fc from 'fast-check';
import { it } from 'vitest';
import { COMMANDS, command } from './commands.js';
import { compare, conclude, createWorld } from './world.js';

// A failure prints its seed and its shrunk commands. SEED replays it, and `npm run soak` sets both of these.
const seed = Number(process.env.SEED ?? 1);
const minutes = Number(process.env.SIMULATION_MINUTES ?? 0);

it('agrees with the reference models through any sequence of commands and faults', {
  timeout: 120_000 * (1 + minutes),
}, async () => {
  const agrees = fc.asyncProperty(fc.array(command, { maxLength: 120, size: 'max' }), async (commands) => {
    const world = await createWorld();
    try {
      for (const [verb, ...args] of commands) {
        world.count++;
        await COMMANDS[verb][1](world, ...args);
        await compare(world);
      }
      await conclude(world);
    } finally {
      await world.board.close();
    }
  });
  const extent = minutes ? { numRuns: 1e9, interruptAfterTimeLimit: minutes * 60_000 } : { numRuns: 100 };
  await fc.assert(agrees, { seed, ...extent });
});
