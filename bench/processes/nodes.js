// Many idle nodes of a fleet, each with a connection of its own.
import { browserTools, createCallboard, mailTools, shellTools } from 'callboard';
import { joinFleet } from 'callboard/fleet';
import { answer, settings } from './answer.js';

const board = await createCallboard({ tools: [...shellTools(), ...browserTools(), ...mailTools()] });
let joined = 0;

async function join(count) {
  for (let n = 0; n < count; n++)
    await joinFleet(board, { servers: settings.servers, nodeId: `node-${joined++}` });
}
answer({}, { join });
