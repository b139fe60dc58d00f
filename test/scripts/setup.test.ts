import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { binOf, isInstalled } from '../../scripts/setup.js';
import { tempDir } from '../support/boards.js';
import { launch, ROOT } from '../support/cli.js';

it.each([
  ['nothing is installed', undefined, false],
  ['a package is missing', {}, false],
  ['a package has another version', { 'node_modules/a': { version: '1.0.0' } }, false],
  ["only another platform's package is missing", { 'node_modules/a': { version: '2.0.0' } }, true],
])('knows whether to install when %s', (_when, packages, installed) => {
  const checkout = tempDir();
  const locked = { '': {}, 'node_modules/a': { version: '2.0.0' }, 'node_modules/b': { optional: true } };
  writeFileSync(join(checkout, 'package-lock.json'), JSON.stringify({ packages: locked }));
  mkdirSync(join(checkout, 'node_modules'));
  if (packages)
    writeFileSync(join(checkout, 'node_modules/.package-lock.json'), JSON.stringify({ packages }));
  expect(isInstalled(checkout)).toBe(installed);
});

it.each([
  ['it', 0],
  ['it.skip', 1],
])('gives a run of %s the exit code %i when skips are failures', async (declare, code) => {
  const cwd = tempDir();
  writeFileSync(join(cwd, 'a.test.js'), `${declare}('adds', () => expect(1 + 1).toBe(2));`);
  const args = [
    binOf('vitest', 'vitest'),
    'run',
    '--globals',
    `--reporter=${join(ROOT, 'scripts/no-skips.js')}`,
  ];
  expect((await launch(process.execPath, args, { cwd }).done).code).toBe(code);
});
