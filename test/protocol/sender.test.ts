import { expect, it } from 'vitest';
import { nextTurn } from '../../src/core/async.js';
import { Sender } from '../../src/protocol/sender.js';

it('sends a full batch at once, and the rest of a turn together, in order', async () => {
  const batches = [];
  const sender = new Sender({ bufferedBytes: 0, send: (text) => batches.push(JSON.parse(text)) }, 2 ** 24);
  const numbers = Array.from({ length: 70 }, (_, n) => n);
  for (const n of numbers) sender.send(n, { text: `${n}` });
  expect(batches.map(({ length }) => length)).toEqual([32, 32]);
  await nextTurn();
  expect(batches.map(({ length }) => length)).toEqual([32, 32, 6]);
  expect(batches.flat()).toEqual(numbers);
});
