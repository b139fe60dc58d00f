import { join } from 'node:path';
import { expect, it } from 'vitest';
import { shellTools } from '../../src/index.js';
import { localBoard, served, tempDir } from '../support/boards.js';
import { launch, ROOT } from '../support/cli.js';

it.each(['embedded', 'remote'])('does its task %s, and leaves no terminal', async (where) => {
  const host = await localBoard({ tools: shellTools() });
  const args = where === 'remote' ? [(await served(host)).pageUrl] : [];
  const { done } = launch(process.execPath, [join(ROOT, 'examples/orchestrator.js'), ...args], {
    cwd: tempDir(),
  });
  expect(await done).toEqual({
    code: 0,
    stderr: '',
    stdout: expect.stringMatching(
      /^user:\nCheck the tools\.\ncoder:\ngit --version: .+\nnode --version: .+\n$/,
    ),
  });
  expect((await host.inspector.overview()).totals.started.terminal).toBe(args[0] && 1);
  expect(await host.terminals.list()).toEqual([]);
});
