import * as z from 'zod';
import type { Usage } from '../protocol/events.ts';
import { tryJson } from '../protocol/json.ts';
import { messageOf, Problem } from '../protocol/problem.ts';

/** The model answered, and used tokens, but not in the shape that was asked for. */
export class WrongAnswer extends Problem {
  readonly usage: Usage;

  constructor(why: string, usage: Usage) {
    super(`The helper model's answer does not fit the schema: ${why}.`);
    this.usage = usage;
  }
}

export function checkerFor(schema: Record<string, unknown>): z.ZodType {
  try {
    // With a registry of its own, so that a schema's titles and ids are not kept for ever.
    return z.fromJSONSchema(schema, { registry: z.registry() });
  } catch (error) {
    throw new Problem(`The schema cannot be used: ${messageOf(error)}. Give a plain JSON Schema.`);
  }
}

/** Small models think aloud first, and wrap JSON in a fence or a sentence. */
function findJson(reply: string): unknown {
  const text = reply.replace(/^\s*<think>.*?<\/think>/s, '').trim();
  const fenced = /```(?:json)?(.*)```/s.exec(text)?.[1];
  const braced = text.slice(text.search(/[[{]/), Math.max(text.lastIndexOf('}'), text.lastIndexOf(']')) + 1);
  return [text, fenced ?? '', braced].map((candidate) => tryJson(candidate)).find((value) => value !== undefined);
}

export function checkAnswer(reply: string, checker: z.ZodType, usage: Usage): unknown {
  const value = findJson(reply);
  if (value === undefined) throw new WrongAnswer('it is not JSON', usage);
  const checked = checker.safeParse(value);
  if (checked.success) return checked.data;
  const { path, message } = checked.error.issues[0] as z.core.$ZodIssue;
  throw new WrongAnswer(path.length > 0 ? `${path.join('.')}: ${message}` : message, usage);
}
