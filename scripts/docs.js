// `npm run docs`: rewrites the pages that come from the source.
import { writeFileSync } from 'node:fs';
import { build } from './setup.js';

build();
const { generatedPages } = await import('./docs/pages.js');
for (const { path, text } of generatedPages()) writeFileSync(new URL(`../${path}`, import.meta.url), text);
