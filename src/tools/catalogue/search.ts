import MiniSearch from 'minisearch';
import type { Tool } from '../tool.ts';

/** The tools that match a request in everyday words, best first. */
export function searchTools(tools: readonly Tool[], query: string): Tool[] {
  const index = new MiniSearch({ fields: ['name', 'label', 'description'] });
  index.addAll(tools.map(({ name, label, description }, id) => ({ id, name, label, description })));
  return index.search(query, { boost: { name: 2 }, prefix: true }).flatMap(({ id }) => tools[id as number] ?? []);
}
