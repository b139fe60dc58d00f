// The built-in tools that run programs.
import type { Tool } from '../core/tool.js';
import { exec } from './exec.js';

export function shellTools(): Tool[] {
  return [exec()];
}
