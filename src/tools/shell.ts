// The built-in tools that run programs.
import type { Tool } from '../core/tool.js';
import { exec } from './exec.js';
import { terminalTools } from './terminal.js';

export function shellTools(): Tool[] {
  return [exec(), ...terminalTools()];
}
