// Whatever is listed in surface.txt is kept for good. A line may be added, with `npm test -- -u`; none may go.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { shapeOf } from '../scripts/docs/shapes.js';
import { program } from '../src/cli/program.js';
import { ERROR_CODES, WARNING_CODES } from '../src/core/errors.js';
import { DEFAULT_LIMITS } from '../src/core/limits.js';
import { browserTools, createCallboard, mailTools, shellTools } from '../src/index.js';
import { CHARTS } from '../src/machines/charts.js';
import { CALLER_FRAMES, HANDSHAKE_FRAMES, HOST_FRAMES, LINK_FRAMES } from '../src/protocol/frames.js';
import { REQUESTS, STREAMS } from '../src/protocol/table.js';

/** Values and types alike, from the declarations that users get. */
function exportsOf(file) {
  const text = readFileSync(file, 'utf8');
  const all = (pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
  return [
    ...all(/^export (?:declare )?(?:const|function|class|type|interface) (\w+)/gm),
    ...all(/^export (?:type )?\{([^}]*)\}/gm).flatMap((list) => list.match(/\w+(?=\s*(,|$))/g) ?? []),
    ...all(/^export (?:type )?\* from '(.*)\.js'/gm).flatMap((path) =>
      exportsOf(join(dirname(file), `${path}.d.ts`)),
    ),
  ];
}

const entriesOf = (path, { types, ...conditions }) =>
  types
    ? exportsOf(types).map((name) => `export ${path} ${name}`)
    : Object.entries(conditions).flatMap(([name, inner]) => entriesOf(`${path}(${name})`, inner));

const flagsOf = (command, path) => [
  `command ${path} ${command.registeredArguments.map((argument) => argument.name()).join(' ')}`.trim(),
  ...command.options.map(({ flags }) => `flag ${path} ${flags}`),
  ...command.commands.flatMap((inner) => flagsOf(inner, `${path} ${inner.name()}`)),
];

it('has the exports, methods, flags, frames, codes, limits, tools and states that it had', async () => {
  const named = new Map();
  const rowLines = (name, row) => [
    ...['params', 'result', 'head', 'item', 'end']
      .filter((part) => row[part])
      .map(
        (part) => `wire ${name} ${part} ${shapeOf(row[part], named, part === 'params' ? 'input' : 'output')}`,
      ),
    ...Object.entries(row.controls ?? {}).flatMap(([control, inner]) =>
      rowLines(`${name}/${control}`, inner),
    ),
  ];
  const { './package.json': _, ...entries } = JSON.parse(readFileSync('package.json', 'utf8')).exports;
  const board = await createCallboard({ tools: [...shellTools(), ...browserTools(), ...mailTools()] });
  const lines = [
    ...Object.entries(entries).flatMap(([path, entry]) => entriesOf(path.replace('.', 'callboard'), entry)),
    ...Object.entries(board).flatMap(([area, members]) => [
      `board.${area}`,
      ...Object.keys(members).map((name) => `board.${area}.${name}`),
    ]),
    ...flagsOf(program, 'callboard'),
    ...[HANDSHAKE_FRAMES, LINK_FRAMES, CALLER_FRAMES, HOST_FRAMES]
      .flat()
      .map((frame) => `frame ${shapeOf(frame, named)}`),
    ...Object.entries({ ...REQUESTS, ...STREAMS }).flatMap(([name, row]) => rowLines(name, row)),
    ...[...named].map(([name, shape]) => `shape ${name} ${shape}`),
    ...Object.entries({ error: ERROR_CODES, warning: WARNING_CODES, limit: DEFAULT_LIMITS }).flatMap(
      ([kind, table]) => Object.keys(table).map((name) => `${kind} ${name}`),
    ),
    ...(await board.tools.list()).map(
      ({ name, inputSchema }) => `tool ${name} ${Object.keys(inputSchema.properties).join(' ')}`,
    ),
    ...Object.entries(CHARTS).map(
      ([kind, machine]) => `states ${kind} ${Object.keys(machine.states).join(' ')}`,
    ),
  ];
  await expect(`${lines.sort().join('\n')}\n`).toMatchFileSnapshot('surface.txt');
});
