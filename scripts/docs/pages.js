// The pages that are written from the source, by their paths.
import { chartsPage } from './charts.js';
import { errorsPage } from './errors.js';
import { limitsPage } from './limits.js';
import { protocolPage } from './protocol.js';

const NOTICE = '<!-- Written by `npm run docs` from the source. Edit that, not this. -->\n';

export const generatedPages = () =>
  Object.entries({
    'docs/limits.md': limitsPage,
    'docs/errors.md': errorsPage,
    'docs/charts.md': chartsPage,
    'docs/protocol.md': protocolPage,
  }).map(([path, write]) => ({ path, text: NOTICE + write() }));
