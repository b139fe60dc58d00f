// Writes a zod schema as a short type, in the manner of TypeScript.
import { z } from 'zod';

/** `named` gathers the shapes that have a title, which are written once. */
export function shapeOf(schema, named, io = 'output') {
  function write(node, inner = false) {
    if (node.title && !inner) {
      if (node.properties) named.set(node.title, write(node, true));
      return node.title;
    }
    if ('const' in node) return JSON.stringify(node.const);
    if (node.enum) return node.enum.map((value) => JSON.stringify(value)).join(' | ');
    if (node.anyOf) return node.anyOf.map((each) => write(each)).join(' | ');
    if (node.not) return 'never';
    if (node.prefixItems) return `[${node.prefixItems.map((each) => write(each)).join(', ')}]`;
    if (node.type === 'array') return `Array<${write(node.items)}>`;
    if (node.type !== 'object') return [node.type ?? 'any'].flat().join(' | ');
    if (!node.properties) return `Map<${write(node.additionalProperties)}>`;
    const fields = Object.entries(node.properties).map(([name, field]) => {
      const fallback = 'default' in field ? ` = ${JSON.stringify(field.default)}` : '';
      return `${name}${node.required?.includes(name) ? '' : '?'}: ${write(field)}${fallback}`;
    });
    return fields.length > 0 ? `{ ${fields.join(', ')} }` : '{}';
  }
  const text = write(z.toJSONSchema(schema, { io, unrepresentable: 'any' }));
  return schema instanceof z.ZodOptional ? `${text}, or absent` : text;
}
