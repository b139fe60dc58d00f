// A board's tools, checked once and found by name.
import type { ToolInfo } from '../../core/api/calls.js';
import { CallboardError, invalid, messageOf, quote } from '../../core/errors.js';
import { didYouMean } from '../../core/near.js';
import { defineTool, describeIssues, type Tool, type Validation } from '../../core/tool.js';

function describe({ name, description, input }: Tool): ToolInfo {
  try {
    return {
      name,
      description,
      inputSchema: input['~standard'].jsonSchema.input({ target: 'draft-2020-12' }),
    };
  } catch (error) {
    throw invalid(`The input of the tool ${name} cannot be written as JSON Schema: ${messageOf(error)}`);
  }
}

/** The input as the tool's schema gives it; a promise only if the schema checks asynchronously. */
export function checkInput(tool: Tool, input: unknown): { value: unknown } | Promise<{ value: unknown }> {
  const accept = (checked: Validation<unknown>) => {
    if (!checked.issues) return checked;
    throw invalid(
      `Invalid input for ${tool.name}. ${describeIssues(checked.issues)}. Correct it and call again.`,
    );
  };
  const validate = (value: unknown, then: typeof retry) => {
    const checked = tool.input['~standard'].validate(value);
    return checked instanceof Promise ? checked.then(then) : then(checked);
  };
  // Models write null for an optional field that they mean to leave out.
  function retry(checked: Validation<unknown>): ReturnType<typeof checkInput> {
    if (!checked.issues || !Object.values(input ?? {}).includes(null) || Array.isArray(input))
      return accept(checked);
    return validate(
      Object.fromEntries(Object.entries(input as object).filter(([, value]) => value !== null)),
      accept,
    );
  }
  return validate(input, retry);
}

export class Toolbox {
  readonly #tools = new Map<string, Tool>();
  readonly #listing: string;

  constructor(tools: readonly Tool[]) {
    if (!Array.isArray(tools)) throw invalid('tools must be an array, such as [...shellTools(), myTool].');
    for (const tool of tools) {
      if (Array.isArray(tool)) throw invalid('tools holds an array. Spread it: [...shellTools(), myTool].');
      if (this.#tools.has(defineTool(tool).name))
        throw invalid(`Two tools are named ${tool.name}. Rename one.`);
      this.#tools.set(tool.name, tool);
    }
    this.#listing = JSON.stringify(tools.map(describe));
  }

  list(): ToolInfo[] {
    return JSON.parse(this.#listing);
  }

  require(name: string): Tool {
    const tool = this.#tools.get(name);
    if (tool) return tool;
    const names = [...this.#tools.keys()];
    const choice = names.length
      ? ` The tools are: ${names.slice(0, 50).join(', ')}.`
      : ' This host has no tools.';
    throw new CallboardError(
      'NO_TOOL',
      `There is no tool ${quote(name)}.${didYouMean(name, names)}${choice}`,
    );
  }
}
