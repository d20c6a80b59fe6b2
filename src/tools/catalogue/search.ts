import MiniSearch from 'minisearch';
import type { Tool } from '../tool.ts';
import { inputSchemaOf } from './schemas.ts';
import { isObject } from './type-of.ts';
import { kinOf, stemsOf } from './words.ts';

const MOST_INDEXED_CHARS = 4000;
const MOST_QUERY_STEMS = 40;
const FIELD_WEIGHTS = { name: 2, label: 1, description: 1, input: 0.4 };
const KIN_WEIGHT = 0.8;
/** Below 1, so that matching several words beats matching one rare word well. */
const EVENNESS = 0.6;

/** What a tool with many methods can do often stands only among its fields. */
function inputText(tool: Tool): string {
  const { properties } = inputSchemaOf(tool);
  return Object.entries(isObject(properties) ? properties : {})
    .map(([name, field]) =>
      isObject(field) ? JSON.stringify([name, field.enum ?? '', field.description ?? '']) : name,
    )
    .join(' ')
    .replaceAll('\\n', ' ');
}

const ownName = (tool: Tool): string => tool.name.replace(/^.+?__/, '');

function isNamed(tool: Tool, query: string): boolean {
  return (
    [tool.name, ownName(tool)].includes(query.trim()) ||
    (tool.name.includes('__') && query.split(/\W+/).includes(tool.name))
  );
}

/** Puts `list_issues` before `list_issue_types` when nothing was said of types. */
function shareOfName(tool: Tool, heard: ReadonlySet<string>): number {
  const stems = stemsOf(ownName(tool));
  return stems.filter((stem) => heard.has(stem)).length / Math.max(stems.length, 1);
}

/** The tools that match a request in everyday words, best first. A tool's own name always finds it first. */
export function searchTools(tools: readonly Tool[], query: string): Tool[] {
  if (query.trim() === '') return [...tools];
  const index = new MiniSearch({
    fields: Object.keys(FIELD_WEIGHTS),
    tokenize: (text) => stemsOf(text.slice(0, MOST_INDEXED_CHARS)),
    searchOptions: { boost: FIELD_WEIGHTS, tokenize: (word) => [word], weights: { prefix: 0.3, fuzzy: 0.2 } },
  });
  index.addAll(
    tools.map((tool, id) => ({
      id,
      name: tool.name,
      label: tool.label,
      description: tool.description,
      input: inputText(tool),
    })),
  );

  const scores = new Map<number, number>();
  const heard = new Set<string>();
  for (const stem of new Set(stemsOf(query).slice(0, MOST_QUERY_STEMS))) {
    // A word counts once for a tool, through whichever of its meanings fits best.
    const best = new Map<number, number>();
    for (const word of [stem, ...kinOf(stem)]) {
      heard.add(word);
      const loosely = word === stem && { prefix: word.length > 3, fuzzy: word.length > 5 && 1 };
      for (const { id, score } of index.search(word, loosely || {})) {
        best.set(id, Math.max(best.get(id) ?? 0, score * (word === stem ? 1 : KIN_WEIGHT)));
      }
    }
    for (const [id, score] of best) scores.set(id, (scores.get(id) ?? 0) + score ** EVENNESS);
  }
  return tools
    .map((tool, id) => ({
      tool,
      rank: isNamed(tool, query) ? Number.MAX_VALUE : (scores.get(id) ?? 0) * (1 + shareOfName(tool, heard) ** 2),
    }))
    .filter(({ rank }) => rank > 0)
    .sort((a, b) => b.rank - a.rank)
    .map(({ tool }) => tool);
}
