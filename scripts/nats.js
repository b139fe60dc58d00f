// Starts NATS servers on loopback, for the tests and the benchmark.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathOf } from './programs.js';

/** `config` is added to the server's file. `stop` kills it as a crash would, and removes its store. */
export async function startNats(config = '', { jetstream = true } = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'callboard-nats-'));
  writeFileSync(
    join(dir, 'conf'),
    `listen: "127.0.0.1:-1"\n${jetstream ? `jetstream { store_dir: "${dir}" }` : ''}\n${config}`,
  );
  const child = spawn(pathOf('nats-server'), ['-c', join(dir, 'conf')], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  const server = {
    pid: child.pid,
    log: '',
    async stop() {
      // Node sends nothing to a child that has ended.
      child.kill('SIGKILL');
      await exited;
      rmSync(dir, { recursive: true, force: true });
    },
  };
  await new Promise((resolve, reject) => {
    child.stderr.on('data', (text) => (server.log += text).includes('Server is ready') && resolve());
    exited.then(() => reject(new Error(`nats-server did not start:\n${server.log}`)));
  });
  return Object.assign(server, { url: `nats://${/client connections on (\S+)/.exec(server.log)[1]}` });
}

/** Servers must know each other's ports before they start, so those are reserved until then. */
export async function startCluster(size = 3) {
  const holders = Array.from({ length: size }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(holders.map((holder) => once(holder, 'listening')));
  const addresses = holders.map((holder) => `127.0.0.1:${holder.address().port}`);
  await Promise.all(holders.map((holder) => once(holder.close(), 'close')));
  const routes = JSON.stringify(addresses.map((address) => `nats://${address}`));
  const start = (address, index) =>
    startNats(`server_name: n${index}\ncluster { name: test, listen: "${address}", routes: ${routes} }`);
  return Promise.all(addresses.map(start));
}
