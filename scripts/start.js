// `npm start`: sets up, then runs the host.
import { join } from 'node:path';
import { become, root, setUp } from './setup.js';

setUp();
// npm moves to the checkout's root, but paths in the arguments are relative to where they were typed.
process.chdir(process.env.INIT_CWD ?? '.');
await become(join(root, 'dist/cli/main.js'), ['serve', ...process.argv.slice(2)]);
