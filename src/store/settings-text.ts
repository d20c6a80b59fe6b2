import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import type * as z from 'zod';
import { UsageProblem } from '../protocol/problem.ts';
import { Settings } from '../protocol/settings/index.ts';

/** Throws a `UsageProblem` that gives the line and key of the first mistake. */
export function parseSettings(text: string, path: string): Settings {
  const mistake = (offset: number, what: string): UsageProblem =>
    new UsageProblem(
      `${path}, line ${text.slice(0, offset).split(/\r\n?|\n/).length}: ${what}. The file was left as it is.`,
    );

  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const words = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
    throw mistake(error.offset, `this is not valid JSON (${words.toLowerCase()})`);
  }
  const twice = tree && repeatedKey(tree);
  if (twice) throw mistake(twice.offset, `"${twice.value}" is given twice`);

  const parsed = Settings.safeParse(tree ? structuredClone(getNodeValue(tree)) : {});
  if (parsed.success) return parsed.data;
  const { key, what } = explain(parsed.error.issues[0] as z.core.$ZodIssue);
  const node = tree && nearestNode(tree, key);
  throw mistake(
    node?.offset ?? 0,
    key.length > 0 ? `"${key.join('.')}" ${what}` : 'the settings must be one object, in { }',
  );
}

type Key = (string | number)[];

function explain(issue: z.core.$ZodIssue): { key: Key; what: string } {
  const key = issue.path as Key;
  if (issue.code === 'unrecognized_keys') return { key: [...key, issue.keys[0] ?? ''], what: 'is not a setting' };
  if (issue.code === 'invalid_union') {
    // The alternative that came closest says the most.
    const inner = issue.errors.toSorted((a, b) => a.length - b.length || depth(b) - depth(a))[0]?.[0];
    if (inner) return explain({ ...inner, path: [...key, ...inner.path] });
  }
  if (issue.code === 'invalid_type' && issue.message.endsWith('received undefined')) return { key, what: 'is missing' };
  return { key, what: `is wrong: ${issue.message.replace(/^Invalid (input|option): /, '').replace(/\.$/, '')}` };
}

const depth = (issues: z.core.$ZodIssue[]): number => issues[0]?.path.length ?? 0;

function nearestNode(tree: Node, key: Key): Node {
  return key.length === 0 ? tree : (findNodeAtLocation(tree, key) ?? nearestNode(tree, key.slice(0, -1)));
}

/** JSON lets the later of two keys win, which could silently drop a rule or a tool that was turned off. */
function repeatedKey(node: Node): Node | undefined {
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    const name = child.type === 'property' ? child.children?.[0] : undefined;
    if (name && seen.has(name.value)) return name;
    if (name) seen.add(name.value);
    const inner = repeatedKey(child);
    if (inner) return inner;
  }
  return undefined;
}
