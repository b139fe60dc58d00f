// A host that sends mail from 16 loops until it is killed, and prints the id of each stored message.
import { writeSync } from 'node:fs';
import { createCallboard } from '../../dist/index.js';

const { mail } = await createCallboard({ dataDir: process.argv[2] });
await mail.register({ name: 'Ada', kind: 'human' });
for (const name of ['coder', 'reviewer']) await mail.register({ name, kind: 'agent' });

for (const body of ['acked', 'leased'])
  await mail.send({ from: 'Ada', to: 'reviewer@/repo', alias: 'r', body });
const inbox = mail.receive('reviewer');
await (await inbox.next()).value.ack();
await inbox.next();

await Promise.all(
  Array.from({ length: 16 }, async (_, loop) => {
    for (;;) {
      const { id } = await mail.send({ from: 'Ada', to: 'coder@/repo', alias: `c${loop % 4}`, body: 'work' });
      writeSync(1, `${id}\n`);
    }
  }),
);
