import { expect, it } from 'vitest';
import { binOf } from '../../scripts/setup.js';
import { launch } from '../support/cli.js';

it('compiles the files here against the built package, with just the errors that they expect', async () => {
  const tsc = launch(process.execPath, [binOf('typescript', 'tsc'), '-p', 'test/types']);
  expect(await tsc.done).toEqual({ code: 0, stdout: '', stderr: '' });
});
