// What the built-in tools get from the board that runs them, beyond its public interface.
import type { Limits } from './limits.js';
import type { UseTab } from './ports/browser.js';
import type { RunCommand } from './ports/processes.js';
import type { ToolContext } from './tool.js';

export interface ToolHost {
  limits: Limits;
  runCommand: RunCommand;
  useTab: UseTab;
}

export const TOOL_HOST = Symbol.for('callboard.toolHost');

export const hostOf = (ctx: ToolContext): ToolHost =>
  (ctx as ToolContext & { [TOOL_HOST]: ToolHost })[TOOL_HOST];
