// `callboard nodes`: lists a fleet.
import type { Command } from 'commander';
import type { FleetNode } from '../../fleet/index.js';
import { addFleetFlags, openFleet } from '../fleet-options.js';
import { pemFile } from '../input.js';
import { type Columns, note, print, printJson, table } from '../output.js';
import { hostOptionsOf, type JsonOption } from '../reach.js';

const COLUMNS: Columns<FleetNode> = {
  NODE: ({ nodeId }) => nodeId,
  TOOLS: ({ tools }) => tools.length,
  LABELS: ({ labels }) =>
    Object.entries(labels)
      .map((label) => label.join('='))
      .join(' '),
};

export function addNodes(program: Command): void {
  addFleetFlags(program.command('nodes').description('list the live nodes of a fleet'))
    .option('--ca <file>', 'the PEM authority to trust for NATS', pemFile)
    .option('--json', 'print them as an array, with the names of their tools')
    .action(async ({ json }: JsonOption, command: Command) => {
      const fleet = await openFleet(hostOptionsOf(command));
      const nodes = await fleet.nodes().finally(fleet.close);
      if (json) return printJson(nodes);
      await (nodes.length > 0
        ? print(table(nodes, COLUMNS))
        : note('No nodes. "serve --nats URL --node-id ID" starts one.'));
    });
}
