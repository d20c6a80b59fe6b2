import { Script } from 'node:vm';
import { messageOf, UsageProblem } from '../protocol/problem.ts';
import { figure, shorten } from '../protocol/text.ts';
import { adviceFor, shellAdvice } from './advice.ts';
import { MAX_SCRIPT_CHARS } from './limits.ts';
import { stripTypes } from './strip-types.ts';
import { type Fault, wrap } from './wrapper.ts';

const AsyncFunction = (async () => {}).constructor as new (body: string) => unknown;

const FENCE = /^(\s*)(`{3,}|~{3,})[^\n]*(\n[\s\S]*\n)[ \t]*\2\s*$/;
const LEADING_COMMENTS = /^(?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*/;
const FUNCTION_START =
  /^(?:\(\s*)?(?:async\s*(?:\(|[\w$]+\s*=>)|(?:async\s+)?function\s*\(|\(\s*\)\s*=>)|^\(\s*async\b/;
const NAMED_FUNCTION = /^\s*(?:async\s+)?function\s+([\w$]+)/;
const EXPORT_DEFAULT = /\bexport[ \t]+default\b/g;
const MAX_EXPORTS_TRIED = 8;

const BIND_MAIN = 'const $main = ';
const CALL_MAIN = "\n;return typeof $main === 'function' ? $main({ tools, args, kept, progress, note }) : $main";

/** One way to read the text as a function's body. Each line keeps its number. */
interface Reading {
  body: string;
  /** Where `BIND_MAIN` was put in, which moves the rest of that line. */
  shiftedLine?: number;
}

/** The script as the body of an async function, in plain JavaScript. Nothing of it is run here. */
export function compileScript(text: string): string {
  if (text.length > MAX_SCRIPT_CHARS) {
    throw new UsageProblem(
      `The script is ${figure(text.length)} characters long, and the bound on script length is ${figure(MAX_SCRIPT_CHARS)}. Have it read its data with a tool, or split the job.`,
    );
  }
  const source = text
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replace(FENCE, '$1$3')
    .replace(/^#!.*/, '');
  if (source.trim() === '') throw new UsageProblem('The script is empty.');
  const shell = shellAdvice(source);
  if (shell) throw new UsageProblem(`Syntax error at line 1, column 1. ${shell}`);

  const readings = readingsOf(source);
  const plain = readings.find(({ body }) => isBody(body));
  if (plain) return plain.body;

  const faults: Fault[] = [];
  for (const { body, shiftedLine } of readings) {
    const stripped = stripTypes(body);
    if (typeof stripped === 'string' && isBody(stripped)) return stripped;
    const fault = typeof stripped === 'string' ? faultIn(stripped) : furthest([faultIn(body), stripped]);
    faults.push(fault.line === shiftedLine ? { ...fault, column: fault.column - BIND_MAIN.length } : fault);
  }
  throw new UsageProblem(explain(furthest(faults), source));
}

function readingsOf(source: string): Reading[] {
  const start = LEADING_COMMENTS.exec(source)?.[0].length ?? 0;
  const [head, rest] = [source.slice(0, start), source.slice(start)];
  if (FUNCTION_START.test(rest)) {
    return [{ body: head + BIND_MAIN + rest + CALL_MAIN, shiftedLine: head.split('\n').length }, { body: source }];
  }
  const exports = [...source.matchAll(EXPORT_DEFAULT)].slice(0, MAX_EXPORTS_TRIED).map((found) => {
    const after = source.slice(found.index + found[0].length);
    const name = NAMED_FUNCTION.exec(after)?.[1];
    const before = source.slice(0, found.index) + (name ? '' : BIND_MAIN).padEnd(found[0].length);
    return { body: before + after + (name ? `\n;${BIND_MAIN}${name}` : '') + CALL_MAIN };
  });
  // A function that opens the script and is never mentioned again is the script.
  const name = NAMED_FUNCTION.exec(rest)?.[1];
  const isLone = name && rest.split(/[^\w$]+/).filter((word) => word === name).length === 1 && isExpression(rest);
  return [{ body: isLone ? `${source}\n;${BIND_MAIN}${name}${CALL_MAIN}` : source }, ...exports];
}

function isExpression(text: string): boolean {
  const enclosed = `(${text.replace(/;\s*$/, '')}\n)`;
  return isBody(enclosed) || (!isBody(text) && typeof stripTypes(enclosed) === 'string');
}

/** Unlike a wrapper made of text, the constructor refuses a body that closes its own function. */
function isBody(body: string): boolean {
  try {
    new AsyncFunction(`'use strict';\n${body}`);
    return true;
  } catch {
    return false;
  }
}

function faultIn(body: string): Fault {
  try {
    new Script(wrap(body), { filename: 'script', lineOffset: -1 });
  } catch (error) {
    const [place = '', , pointer = ''] = String((error as Error).stack).split('\n');
    const line = Number(/^script:(\d+)$/.exec(place)?.[1] ?? 1);
    return { message: messageOf(error), line, column: pointer.indexOf('^') + 1 };
  }
  const before = body.slice(0, body.search(/\}\s*[),.([`]/)).split('\n');
  return {
    message: "A '}' closes more than was opened",
    line: before.length,
    column: (before.at(-1) ?? '').length + 1,
  };
}

/** The parser that got furthest understood the script best. */
function furthest(faults: Fault[]): Fault {
  return faults.reduce((best, next) => ((next.line - best.line || next.column - best.column) > 0 ? next : best));
}

function explain(found: Fault, source: string): string {
  const lines = source.trimEnd().split('\n');
  const atEnd = {
    message: 'The script ends too soon: check that every bracket and quote is matched',
    line: lines.length,
  };
  const fault = found.line > lines.length ? { ...atEnd, column: (lines.at(-1) ?? '').length + 1 } : found;
  const text = lines[fault.line - 1] ?? '';
  const place = `line ${fault.line}, column ${Math.max(1, fault.column)}`;
  const parts = [`Syntax error at ${place}: ${fault.message.replace(/\.$/, '')}.`, `  ${shorten(text.trim(), 200)}`];
  return [...parts, ...adviceFor(text, source)].join('\n');
}
