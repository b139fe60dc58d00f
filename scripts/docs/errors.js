// The page of error codes, from the table that defines them.
import { ERROR_CODES, WARNING_CODES } from '../../dist/core/errors.js';

const table = (codes) =>
  [
    '| code | meaning |',
    '|---|---|',
    ...Object.entries(codes).map(([code, meaning]) => `| \`${code}\` | ${meaning} |`),
  ].join('\n');

export const errorsPage = () => `# Errors

A refusal is a \`CallboardError\`. Its \`code\` is stable and the same on every transport; its \`message\` is for
people and models, and may change. A call that fails has the same pair in \`result.error\`. Later releases, and
your own tools, may add codes.

${table(ERROR_CODES)}

## Warnings

These go to the log, to \`board.watch()\` and to the inspector.

${table(WARNING_CODES)}
`;
