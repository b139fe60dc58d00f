// Writes the licences of the libraries that a bundle holds beside it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../setup.js';

export function writeNotices({ inputs }, directory) {
  const bundled = Object.keys(inputs).flatMap(
    (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  );
  const notice = (dir) =>
    `${dir.replace(/.*node_modules\//, '')}\n\n${readFileSync(join(root, dir, 'LICENSE'), 'utf8')}`;
  writeFileSync(join(root, directory, 'LICENSES.txt'), [...new Set(bundled)].map(notice).join('\n\n'));
}
