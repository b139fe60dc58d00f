// Builds dist/page from the compiled inspector, so that users install none of its libraries.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { CHARTS } from '../../dist/machines/charts.js';
import { describeChart } from '../../dist/machines/describe.js';
import { root } from '../setup.js';
import { layOut } from './layout.js';
import { writeNotices } from './notices.js';

const drawings = {};
for (const [kind, machine] of Object.entries(CHARTS)) drawings[kind] = await layOut(describeChart(machine));

const outdir = join(root, 'dist/page');
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: [
    { in: 'dist/inspector/main.js', out: 'page' },
    { in: 'src/inspector/styles/page.css', out: 'page' },
  ],
  outdir,
  bundle: true,
  minify: true,
  metafile: true,
  format: 'esm',
  define: { DRAWINGS: JSON.stringify(drawings) },
  banner: { js: '// The libraries in this file, and their licences, are in LICENSES.txt.' },
});
for (const name of ['index.html', 'icon.svg'])
  copyFileSync(join(root, 'src/inspector', name), join(outdir, name));

writeNotices(metafile, 'dist/page');
