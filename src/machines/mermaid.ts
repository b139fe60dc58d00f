// A chart as a Mermaid state diagram.
import { type ChartShape, type StateShape, transitionLabel } from './describe.js';

const nodeOf = (id: string) => id.replaceAll('.', '_');

export function toMermaid({ root, transitions }: ChartShape): string {
  function inside(parent: StateShape, indent: string): string[] {
    const lines = parent.initial ? [`${indent}[*] --> ${nodeOf(parent.initial)}`] : [];
    for (const [index, state] of parent.states.entries()) {
      const node = nodeOf(state.id);
      if (parent.type === 'parallel' && index > 0) lines.push(`${indent}--`);
      if (parent !== root) lines.push(`${indent}state "${state.id.slice(parent.id.length + 1)}" as ${node}`);
      if (state.states.length > 0)
        lines.push(`${indent}state ${node} {`, ...inside(state, `${indent}  `), `${indent}}`);
      if (state.type === 'final') lines.push(`${indent}${node} --> [*]`);
    }
    return lines;
  }
  // Mermaid draws only one arrow from a state to itself, so those between the same two share a label.
  const arrows = new Map<string, string[]>();
  for (const transition of transitions) {
    const arrow = `${nodeOf(transition.from)} --> ${nodeOf(transition.to ?? transition.from)}`;
    arrows.set(arrow, [...(arrows.get(arrow) ?? []), transitionLabel(transition)]);
  }
  const drawn = [...arrows].map(([arrow, labels]) => `  ${arrow}: ${labels.join(', ')}`);
  return ['stateDiagram-v2', ...inside(root, '  '), ...drawn].join('\n');
}
