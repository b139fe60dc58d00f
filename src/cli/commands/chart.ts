// `callboard chart`: prints a state chart from its machine. It needs no host.
import { Argument, type Command, Option } from 'commander';
import type { ActorKind } from '../../core/api/inspector.js';
import { print } from '../output.js';

export function addChart(program: Command): void {
  program
    .command('chart')
    .description('print the state chart of a kind of actor')
    .addArgument(
      new Argument('<name>').choices(['terminal', 'call', 'conversation', 'link'] satisfies ActorKind[]),
    )
    .addOption(
      new Option('--format <format>', 'how to write it').choices(['mermaid', 'json']).default('mermaid'),
    )
    .action(async (name: ActorKind, { format }: { format: string }) => {
      const { CHARTS } = await import('../../machines/charts.js');
      const { describeChart } = await import('../../machines/describe.js');
      const { toMermaid } = await import('../../machines/mermaid.js');
      const chart = describeChart(CHARTS[name]);
      await print(format === 'json' ? JSON.stringify(chart, null, 2) : toMermaid(chart));
    });
}
