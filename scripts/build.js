// `npm run build`, and `prepare` for installs from git.
import { build } from './setup.js';

build();
