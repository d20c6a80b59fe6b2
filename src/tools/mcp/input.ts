import * as z from 'zod';
import { isLongInteger, isRecord } from '../../protocol/json.ts';
import { follow } from '../catalogue/type-of.ts';
import type { JsonSchema } from '../tool.ts';
import type { ExactJson } from './json.ts';

export type Arguments = Record<string, unknown>;

const MAX_BRANCHES = 50;
const TYPES = new Set<unknown>(['string', 'number', 'integer', 'boolean', 'null', 'array', 'object']);

/** The plain schemas of which a value must fit one. Empty where that cannot be told; the server then judges alone. */
export function branchesOf(schema: unknown, root: JsonSchema): JsonSchema[] {
  const [waiting, branches]: [unknown[], JsonSchema[]] = [[schema], []];
  for (const [index, one] of waiting.entries()) {
    if (!isRecord(one) || index > MAX_BRANCHES) return [];
    const choices = one.anyOf ?? one.oneOf;
    if (one.type !== undefined) branches.push(...[one.type].flat().map((type) => ({ ...one, type })));
    else if (typeof one.$ref === 'string') waiting.push(follow(one.$ref, root));
    else if (Array.isArray(choices)) waiting.push(...choices);
    else return [];
    if (one.nullable === true) branches.push({ type: 'null' });
  }
  return branches.every((branch) => TYPES.has(branch.type)) ? branches : [];
}

function isOfType(value: unknown, type: unknown): boolean {
  if (type === 'integer') return Number.isInteger(value);
  return type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
}

type Path = (string | number)[];
/** Gives the value that stands in for `value`. Its parts are visited next. */
type Visit = (value: unknown, branches: JsonSchema[], path: Path) => unknown;

function walk(given: unknown, schema: unknown, root: JsonSchema, visit: Visit, path: Path = []): unknown {
  const branches = branchesOf(schema, root);
  const value = visit(given, branches, path);
  if (typeof value !== 'object' || value === null || exact.isRawJSON(value)) return value;
  const fitting = branches.filter((branch) => isOfType(value, branch.type));
  const only = fitting.length === 1 ? fitting[0] : undefined;
  if (Array.isArray(value)) {
    const items = only?.prefixItems ? undefined : only?.items;
    return value.map((item, index) => walk(item, items, root, visit, [...path, index]));
  }
  const fields = isRecord(only?.properties) ? only.properties : {};
  const others = only?.patternProperties ? undefined : only?.additionalProperties;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [
      key,
      walk(field, Object.hasOwn(fields, key) ? fields[key] : others, root, visit, [...path, key]),
    ]),
  );
}

const exact = JSON as unknown as { rawJSON(text: string): unknown; isRawJSON(value: unknown): boolean };
const takes = (branches: JsonSchema[], ...types: string[]): boolean =>
  branches.some((branch) => types.includes(branch.type as string));

/** A number, list or object that was sent as text, or a number where text is wanted. */
function forgiven(value: unknown, json: ExactJson): unknown {
  if (typeof value === 'number') return String(value);
  try {
    return typeof value === 'string' ? json.parse(value) : value;
  } catch {
    return value;
  }
}

/** Reads an input forgivingly, and checks its types and required fields. The server checks the rest. */
export function inputCheck(root: JsonSchema, json: ExactJson): z.ZodType<Arguments> {
  return z.unknown().transform((input, context) => {
    const complain = (path: Path, message: string): void => context.addIssue({ code: 'custom', path, message });
    return walk(input ?? {}, root, root, (given, branches, path) => {
      if (branches.length === 0) return given;
      if (typeof given === 'string' && isLongInteger(given) && takes(branches, 'number', 'integer')) return given;
      const fits = (value: unknown): JsonSchema[] => branches.filter((branch) => isOfType(value, branch.type));
      const value = fits(given).length > 0 ? given : forgiven(given, json);
      const [first, second] = fits(value);
      if (!first) complain(path, `expected ${[...new Set(branches.map((branch) => branch.type))].join(' or ')}`);
      else if (!second && isRecord(value) && Array.isArray(first.required)) {
        for (const key of first.required) if (value[key] === undefined) complain([...path, key], 'is required');
      }
      return value;
    }) as Arguments;
  });
}

/** Turns long integers, which scripts hold as strings, back into numbers wherever the server wants numbers. */
export function forTheWire(input: Arguments, root: JsonSchema, json: ExactJson): Arguments {
  return walk(input, root, root, (value, branches) => {
    if (typeof value !== 'string' || !isLongInteger(value)) return value;
    const [asNumber, asText] = [takes(branches, 'number', 'integer'), takes(branches, 'string')];
    return (asNumber === asText ? json.wasNumber(value) : asNumber) ? exact.rawJSON(value) : value;
  }) as Arguments;
}
