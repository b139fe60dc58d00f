// Compiles beside an installed package only if the types of every entry point resolve.
import { actorsFor, type Callboard, createCallboard, serve } from 'callboard';
import { connect } from 'callboard/client';
import { connectFleet, natsMail } from 'callboard/fleet';
import { callMachine } from 'callboard/machines';
import { createTestBoard } from 'callboard/testing';

const servers = 'nats://127.0.0.1';
const board = await createCallboard({ mail: natsMail({ servers }) });
[
  await connect((await serve(board)).pageUrl),
  (await connectFleet({ servers })).node('a'),
  await createTestBoard(),
] satisfies Callboard[];
[actorsFor(board).call, callMachine] satisfies object[];

// @ts-expect-error Types that did not resolve would let this through.
await board.terminals.open({ cols: '80' });
