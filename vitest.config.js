import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // node-pty aborts the process when a thread that uses it is terminated.
    pool: 'forks',
    execArgv: ['--expose-gc'],
    // Tests wait for facts; these only stop one that waits for ever.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { interval: 10, timeout: 30_000 } },
  },
});
