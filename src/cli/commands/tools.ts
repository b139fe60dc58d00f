// `callboard tools`: lists the host's tools.
import type { Command } from 'commander';
import type { ToolInfo } from '../../core/api/calls.js';
import { print, printJson, table } from '../output.js';
import { clientCommand, type JsonOption, withBoard } from '../reach.js';

function fieldsOf({ inputSchema }: ToolInfo): string {
  const { properties = {}, required = [] } = inputSchema as { properties?: object; required?: string[] };
  return Object.keys(properties)
    .map((name) => (required.includes(name) ? name : `[${name}]`))
    .join(' ');
}

const firstSentence = ({ description }: ToolInfo) => description.trim().split(/(?<=\.)\s|\n/)[0] ?? '';

export function addTools(program: Command): void {
  clientCommand(program, 'tools')
    .description("list the host's tools")
    .option('--json', 'print them with whole descriptions and input schemas')
    .action(async ({ json }: JsonOption, command: Command) => {
      const tools = await withBoard(command, (board) => board.tools.list());
      if (json) return printJson(tools);
      await print(table(tools, { NAME: ({ name }) => name, INPUT: fieldsOf, DESCRIPTION: firstSentence }));
    });
}
