import { cut, figure } from '../../protocol/text.ts';
import { isTooDeep } from '../depth.ts';
import { MAX_JSON_DEPTH, MAX_TEXT_CHARS } from '../limits.ts';
import type { Lost } from '../sandbox.ts';

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
const isPlain = (value: object): boolean => Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
const isScalar = (value: unknown): boolean =>
  typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);

export function bounded(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const start = cut(text, maxChars - 50);
  return `${start}… ${figure(text.length - start.length)} more characters not shown`;
}

/** As much of a logged or returned text as the channel takes, and the amount that is left behind. */
export function clipped(text: string): [text: string, lost?: Lost] {
  if (text.length <= MAX_TEXT_CHARS) return [text];
  const start = cut(text, MAX_TEXT_CHARS);
  const lineEnd = text.indexOf('\n', start.length);
  let lines = 0;
  for (let at = lineEnd; at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return [start, [(lineEnd < 0 ? text.length : lineEnd) - start.length, lines]];
}

/** Any value as text: JSON where that is natural, with stand-ins for what JSON lacks. */
export function readable(value: unknown): { text: string; isJson: boolean } {
  const plain = standIn(value);
  if (typeof plain === 'string' || plain === undefined) return { text: String(plain), isJson: false };
  const parents: { given: unknown; shown: unknown }[] = [];
  const text = JSON.stringify(value, function (this: unknown, _key, given: unknown) {
    const shown = standIn(given);
    if (!isObject(shown)) return shown;
    while (parents.length > 0 && parents.at(-1)?.shown !== this) parents.pop();
    if (parents.some((parent) => parent.given === given)) return '[Circular]';
    parents.push({ given, shown });
    return shown;
  });
  return { text: String(text), isJson: text !== undefined };
}

function standIn(value: unknown): unknown {
  if (typeof value === 'bigint' || typeof value === 'symbol') return String(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (typeof value === 'function') return `[Function ${value.name || 'anonymous'}]`;
  if (!isObject(value) || Array.isArray(value)) return value;
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  if (value instanceof Promise) return '[Promise: await it]';
  if (value instanceof RegExp || value instanceof URLSearchParams) return String(value);
  if (value instanceof Map)
    return value.keys().every((key) => typeof key === 'string') ? Object.fromEntries(value) : [...value];
  if (value instanceof Set || (ArrayBuffer.isView(value) && Symbol.iterator in value))
    return [...(value as Iterable<unknown>)];
  return value instanceof Iterator ? '[Iterator: spread it into an array]' : value;
}

/** The arguments of `console.log` as one text. */
export function logText(values: unknown[]): string {
  const [first, ...rest] = values;
  const show = (value: unknown) => readable(value).text;
  if (typeof first !== 'string' || rest.length === 0) return values.map(show).join(' ');
  const filled = first.replace(/%[sdifjoO%]/g, (mark) => {
    if (mark === '%%') return '%';
    return rest.length > 0 ? show(rest.shift()) : mark;
  });
  return [filled, ...rest.map(show)].join(' ');
}

/** `value` as JSON. Throws where `JSON.stringify` would quietly change it into something else. */
export function strictJson(value: unknown): string {
  if (isObject(value) && isPlain(value) && Object.values(value).every(isScalar)) return JSON.stringify(value);
  let objects = 0;
  const json = JSON.stringify(value, (key, given: unknown) => {
    const kind = lostKind(given);
    if (kind) throw new TypeError(`${key ? `"${key}"` : 'it'} is ${kind}`);
    if (isObject(given)) objects++;
    return given;
  });
  if (objects > MAX_JSON_DEPTH && isTooDeep(JSON.parse(json)))
    throw new TypeError(`it is nested more than ${MAX_JSON_DEPTH} levels deep`);
  return json;
}

function lostKind(value: unknown): string | undefined {
  if (typeof value === 'string') return undefined;
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : String(value);
  if (typeof value === 'bigint') return 'a BigInt';
  if (typeof value === 'function' || typeof value === 'symbol') return `a ${typeof value}`;
  if (!isObject(value) || Array.isArray(value)) return undefined;
  if (value instanceof Promise) return 'a promise (await it first)';
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  return ['Object', 'String', 'Number', 'Boolean'].includes(tag) ? undefined : `of type ${tag}`;
}

/** Waits for the promises inside arrays, maps, sets and objects, and puts their values in their place. */
export async function awaitInside(value: unknown, seen = new Set<object>()): Promise<unknown> {
  const outer: unknown = await value;
  if (!isObject(outer) || seen.has(outer) || ArrayBuffer.isView(outer)) return outer;
  seen.add(outer);
  if (outer instanceof Set || outer instanceof Iterator) return awaitInside([...(outer as Iterable<unknown>)], seen);
  let result = outer;
  const waits: Promise<void>[] = [];
  const put = (key: unknown, settled: unknown) => {
    if (result instanceof Map) return void result.set(key, settled);
    if (Reflect.set(result, key as string, settled)) return;
    result = Object.assign(Array.isArray(result) ? [] : {}, result, { [key as string]: settled });
  };
  // All are awaited together, so that the first failure is thrown and the rest count as seen.
  const visit = async (key: unknown, inner: object) => {
    const settled = await awaitInside(inner, seen);
    if (settled !== inner) put(key, settled);
  };
  for (const [key, inner] of outer instanceof Map ? outer : Object.entries(outer)) {
    if (isObject(inner) && !isFlat(inner)) waits.push(visit(key, inner));
  }
  await Promise.all(waits);
  return result;
}

/** Most of a large result is plain rows, and a promise for each would take more memory than the rows do. */
function isFlat(value: object): boolean {
  return isPlain(value) && !Object.values(value).some(isObject);
}
