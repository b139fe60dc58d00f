// A node in a process of its own, to be killed: its tool takes a message, never acknowledges it, and hangs.
import { createCallboard, defineTool } from 'callboard';
import { joinFleet, natsMail } from 'callboard/fleet';
import { z } from 'zod';

const { limits, ...nats } = JSON.parse(process.argv[2]);
const hold = defineTool({
  name: 'hold',
  description: '',
  input: z.object({}),
  async run(_, { board, emit }) {
    await emit((await board.mail.receive('coder').next()).value.body);
    await new Promise(() => {});
  },
});
await joinFleet(await createCallboard({ tools: [hold], mail: natsMail(nats), limits }), {
  ...nats,
  nodeId: 'doomed',
});
