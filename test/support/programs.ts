// Lets a test say which programs it needs: `it.skipIf(!needs('chromium'))`.
import { onPath, PROGRAMS } from '../../scripts/programs.js';

/** Whether a program, given by its own name or its Debian package's, is on PATH. */
export function needs(name: string): boolean {
  const found = Object.entries(PROGRAMS).find(([program, [first]]) => name === program || name === first);
  if (!found) throw new Error(`Add ${name} to scripts/programs.js, so that npm test can install it.`);
  return onPath(found[0]);
}
