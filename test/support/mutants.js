// Reads test/mutants.txt.
import { readFileSync } from 'node:fs';

const areas = readFileSync(new URL('../mutants.txt', import.meta.url), 'utf8')
  .split('\n# ')
  .slice(1);

export const MUTANTS = areas.flatMap((text) => {
  const [, area, tests] = /^(\w+): (.*)/.exec(text);
  return [...text.matchAll(/^(.+) in (\S+)\n {2}- (.+)\n {2}\+ ?(.*)$/gm)].map(
    ([, what, file, from, to]) => ({
      name: `${area}: ${what}`,
      file: `src/${file}`,
      from,
      to,
      tests: tests.split(' '),
    }),
  );
});
