// `npm run demo`: sets up, then runs the example orchestrator.
import { join } from 'node:path';
import { become, root, setUp } from './setup.js';

setUp();
await become(join(root, 'examples/demo.js'), process.argv.slice(2));
