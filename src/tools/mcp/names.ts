import { createHash } from 'node:crypto';

export const SEPARATOR = '__';

export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

/**
 * A distinct name for each original, whatever their order. Where several clean to the same name,
 * the one that was clean already keeps it, and the others end in a few digits of their own digest.
 */
function tellApart(originals: readonly string[], clean: (name: string) => string): Map<string, string> {
  const names = new Map<string, string>();
  const groups = Map.groupBy([...new Set(originals)].sort(), clean);
  const taken = new Set(groups.keys());
  for (const [cleaned, group] of groups) {
    for (const original of group) {
      let name = cleaned;
      if (group.length > 1 && original !== cleaned) {
        for (let digits = 4; taken.has(name); digits++) name = `${cleaned}_${digestOf(original).slice(0, digits)}`;
      }
      taken.add(name);
      names.set(original, name);
    }
  }
  return names;
}

/** A prefix never holds the separator, so a tool's name says which one server to start. */
export const serverPrefixes = (servers: readonly string[]): Map<string, string> =>
  tellApart(servers, (name) => name.replace(/[^A-Za-z0-9]+/g, '_').replace(/_$/, '') || 'server');

export const toolNames = (prefix: string, tools: readonly string[]): Map<string, string> =>
  new Map(
    [...tellApart(tools, (name) => name.replace(/\W/gu, '_'))].map(([tool, name]) => [tool, prefix + SEPARATOR + name]),
  );

export function prefixOf(name: string): string | undefined {
  const end = name.indexOf(SEPARATOR);
  return end > 0 ? name.slice(0, end) : undefined;
}
