import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { MUTANTS } from '../support/mutants.js';

it('has mutants that each still fit the source', () => {
  expect(MUTANTS).toHaveLength(readFileSync('test/mutants.txt', 'utf8').match(/^ {2}- /gm).length);
  expect(
    MUTANTS.filter(({ file, from }) => !readFileSync(file, 'utf8').includes(from)).map(({ name }) => name),
  ).toEqual([]);
});
