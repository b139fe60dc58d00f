// A vitest reporter that fails the run if any test was skipped.

export default class NoSkips {
  onTestRunEnd(modules) {
    const skipped = modules.flatMap((module) => [...module.children.allTests('skipped')]);
    if (skipped.length === 0) return;
    console.error('Under CI=true a skipped test is a failure. These were skipped:');
    for (const test of skipped) console.error(`  ${test.fullName}`);
    process.exitCode = 1;
  }
}
