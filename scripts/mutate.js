// `npm run mutate [FILTER]`: breaks each rule on purpose, in a copy, and expects a test to fail.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MUTANTS } from '../test/support/mutants.js';
import { binOf, root, setUp } from './setup.js';

setUp();
const copy = mkdtempSync(join(tmpdir(), 'callboard-mutant-'));
for (const name of ['src', 'dist', 'test', 'scripts', 'package.json', 'tsconfig.json', 'vitest.config.js']) {
  cpSync(join(root, name), join(copy, name), { recursive: true });
}
symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));

const run = (script, ...args) =>
  spawnSync(process.execPath, [script, ...args], { cwd: copy, encoding: 'utf8' });

/** The title of the first test that fails, if one does. A file that fails to load does not count. */
function firstFailure(tests) {
  const limits = ['--bail=1', '--testTimeout=20000', '--hookTimeout=5000', '--expect.poll.timeout=5000'];
  // The other transports repeat the suite.
  const only = ['-t', '^(?!.*(over a WebSocket|dialled nodes|over NATS))'];
  const report = join(copy, 'report.json');
  run(
    binOf('vitest', 'vitest'),
    'run',
    ...tests,
    ...limits,
    ...only,
    '--reporter=json',
    `--outputFile=${report}`,
  );
  const results = JSON.parse(readFileSync(report, 'utf8')).testResults.flatMap(
    (file) => file.assertionResults,
  );
  return results.find(({ status }) => status === 'failed')?.title;
}

const chosen = MUTANTS.filter(({ name }) => new RegExp(process.argv[2] ?? '').test(name));
let survivors = 0;
for (const { name, file, from, to, tests } of chosen) {
  const path = join(copy, file);
  const original = readFileSync(path, 'utf8');
  const use = (text) => {
    writeFileSync(path, text);
    // Threads run from the build.
    if (file.includes('workers/')) run(binOf('typescript', 'tsc'), '--noCheck');
  };
  use(original.replace(from, () => to));
  const failure = firstFailure(tests);
  use(original);
  if (!failure) survivors++;
  console.log(failure ? `caught    ${name}  (${failure})` : `SURVIVED  ${name}`);
}
rmSync(copy, { recursive: true });
console.log(`${chosen.length - survivors} of ${chosen.length} were caught.`);
process.exitCode = survivors > 0 ? 1 : 0;
