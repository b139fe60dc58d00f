// One table, and one durable commit for each message, with no socket in front.
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { answer, settings } from './answer.js';

const db = new Database(join(settings.dir, 'bare.db'));
db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
db.exec('CREATE TABLE mail (id INTEGER PRIMARY KEY, sender TEXT, recipient TEXT, body TEXT)');
const insert = db.prepare('INSERT INTO mail VALUES (NULL, ?, ?, ?)');

function send({ count, body }) {
  const start = performance.now();
  let stored = 0;
  for (let n = 0; n < count; n++) stored += insert.run('user', 'coder', body).changes;
  return (stored / (performance.now() - start)) * 1000;
}
answer({}, { send });
