// `npm run build`, and `prepare` for installs from git.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build, root } from './setup.js';

// What an earlier build left of files that have gone must not be packed.
rmSync(join(root, 'dist'), { recursive: true, force: true });
build();
