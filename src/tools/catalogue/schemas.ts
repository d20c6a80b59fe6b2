import * as z from 'zod';
import { isRecord } from '../../protocol/json.ts';
import type { JsonSchema, Tool } from '../tool.ts';

/** Keywords that cost a model tokens and tell it little. The tool's own check still holds them, and its error explains. */
const NOISE = new Set(
  '$schema title default pattern propertyNames minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems'.split(
    ' ',
  ),
);

function withoutNoise(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(withoutNoise);
  if (!isRecord(schema)) return schema;
  const kept = Object.entries(schema).flatMap(([keyword, value]): [string, unknown][] => {
    if (NOISE.has(keyword)) return [];
    if (keyword === 'additionalProperties' && !(isRecord(value) && Object.keys(value).length > 0)) return [];
    if ((keyword !== 'properties' && keyword !== '$defs') || !isRecord(value)) return [[keyword, withoutNoise(value)]];
    return [[keyword, Object.fromEntries(Object.entries(value).map(([name, one]) => [name, withoutNoise(one)]))]];
  });
  return Object.fromEntries(kept);
}

function fromZod(type: z.ZodType, io: 'input' | 'output'): JsonSchema {
  return withoutNoise(z.toJSONSchema(type, { io, unrepresentable: 'any' })) as JsonSchema;
}

/** A built-in schema, as short as a model can use it. */
export const briefSchema = (type: z.ZodType): JsonSchema => fromZod(type, 'input');

export function inputSchemaOf({ service, input, unlisted = [] }: Tool): JsonSchema {
  if (service) return service.input;
  const schema = briefSchema(input);
  if (isRecord(schema.properties)) for (const field of unlisted) delete schema.properties[field];
  return schema;
}

export const answerSchemaOf = (tool: Tool): JsonSchema | undefined =>
  tool.service ? tool.service.answer : fromZod(tool.answer, 'output');
