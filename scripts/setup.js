// Makes a checkout ready to run: installs its dependencies if need be, and builds it.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

/** The script behind a dependency's command. */
export function binOf(name, command) {
  const manifest = createRequire(import.meta.url).resolve(`${name}/package.json`);
  return join(dirname(manifest), readJson(manifest).bin[command]);
}

/** Output goes to stderr, so that stdout belongs to the program that is being set up. */
function step(what, command, args) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  console.error(`${what} failed: ${error?.message ?? 'see above'}.`);
  process.exit(status ?? 1);
}

/** Compares the lock file with the record that npm writes at the end of an install. */
export function isInstalled(checkout) {
  const record = join(checkout, 'node_modules/.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson(join(checkout, 'package-lock.json')).packages).every(
    ([path, { version, optional }]) =>
      path === '' || (installed[path] ? installed[path].version === version : optional),
  );
}

export function build() {
  step('The build', process.execPath, [binOf('typescript', 'tsc')]);
  step('Bundling', process.execPath, [join(root, 'scripts/bundle/all.js')]);
  chmodSync(join(root, 'dist/cli/main.js'), 0o755);
}

export function setUp() {
  if (!isInstalled(root)) {
    console.error('Installing dependencies. better-sqlite3 may compile, which takes about two minutes.');
    // Unlike `npm ci`, this keeps what is already compiled. NODE_ENV=production would omit the compiler.
    step('The install', 'npm', ['install', '--no-save', '--include=dev', '--no-audit', '--no-fund']);
  }
  build();
}

/** Runs a script in this very process, so that signals need no forwarding. */
export async function become(script, args) {
  process.argv = [process.execPath, script, ...args];
  await import(pathToFileURL(script).href);
}
