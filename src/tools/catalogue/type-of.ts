import { isRecord } from '../../protocol/json.ts';
import type { JsonSchema } from '../tool.ts';
import { docComment, literal } from './untrusted.ts';

/** References are written out in place, so without these a few definitions could fill any amount of text. */
const MAX_NODES = 400;
const MAX_DEPTH = 10;
const MAX_CHOICES = 60;
const MAX_LITERAL_CHARS = 120;
const MAX_FIELD_COMMENT_CHARS = 600;

export interface TypeStyle {
  /** Whether fields carry their descriptions. */
  comments: boolean;
  /** Leaves out `: string`. It reads well and is short, but an editor would take those fields for `any`. */
  bareStrings?: boolean;
}

interface Walk extends TypeStyle {
  root: JsonSchema;
  /** The schemas that are being written, outermost first. */
  inside: JsonSchema[];
  nodes: number;
}

/** `compound` types need brackets before `[]` or beside `&`. */
interface Written {
  text: string;
  compound?: boolean;
}

const ANY: Written = { text: 'any' };

/** The TypeScript type of a JSON Schema, on one line. What it cannot express, and a schema inside itself, is `any`. */
export function typeOf(schema: JsonSchema | undefined, style: TypeStyle): string {
  return write(schema, { ...style, root: schema ?? {}, inside: [], nodes: 0 }).text;
}

function write(schema: unknown, walk: Walk): Written {
  if (schema === false) return { text: 'never' };
  if (!isRecord(schema) || walk.inside.includes(schema)) return ANY;
  if (walk.inside.length > MAX_DEPTH || ++walk.nodes > MAX_NODES) return ANY;
  walk.inside.push(schema);
  const parts = [
    ownType(schema, walk),
    typeof schema.$ref === 'string' ? write(follow(schema.$ref, walk.root), walk) : ANY,
    ...[schema.anyOf, schema.oneOf].filter(Array.isArray).map((list) => union(list.map((one) => write(one, walk)))),
    ...(Array.isArray(schema.allOf) ? schema.allOf.map((one) => write(one, walk)) : []),
  ].filter((part) => part !== ANY);
  walk.inside.pop();
  const whole = parts.length > 1 ? { text: parts.map(bracketed).join(' & '), compound: true } : (parts[0] ?? ANY);
  return schema.nullable === true ? union([whole, { text: 'null' }]) : whole;
}

/** Only references into the schema itself are followed. Nothing is fetched. */
export function follow(reference: string, root: JsonSchema): unknown {
  if (reference !== '#' && !reference.startsWith('#/')) return undefined;
  let found: unknown = root;
  for (const step of reference.split('/').slice(1)) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    found = typeof found === 'object' && found && Object.hasOwn(found, key) ? Reflect.get(found, key) : undefined;
  }
  return found;
}

function ownType(schema: JsonSchema, walk: Walk): Written {
  const choices = 'const' in schema ? [schema.const] : schema.enum;
  if (Array.isArray(choices) && choices.length <= MAX_CHOICES && choices.every(isShortLiteral)) {
    return union(choices.map((choice) => ({ text: literal(choice) })));
  }
  const implied = schema.properties ? 'object' : schema.items ? 'array' : undefined;
  return union([schema.type ?? implied].flat().map((type) => namedType(type, schema, walk)));
}

function isShortLiteral(value: unknown): value is string | number | boolean | null {
  return typeof value === 'string' ? value.length <= MAX_LITERAL_CHARS : typeof value !== 'object' || value === null;
}

function namedType(type: unknown, schema: JsonSchema, walk: Walk): Written {
  if (type === 'string' || type === 'boolean' || type === 'null') return { text: type };
  if (type === 'number' || type === 'integer') return { text: 'number' };
  if (type === 'object') return objectType(schema, walk);
  if (type !== 'array') return ANY;
  const tuple = schema.prefixItems ?? schema.items;
  if (Array.isArray(tuple)) return { text: `[${tuple.map((item) => write(item, walk).text).join(', ')}]` };
  return { text: `${bracketed(write(schema.items, walk))}[]` };
}

function objectType(schema: JsonSchema, walk: Walk): Written {
  const properties = Object.entries(isRecord(schema.properties) ? schema.properties : {}).slice(0, MAX_NODES);
  if (properties.length === 0) {
    if (schema.anyOf || schema.oneOf || schema.allOf || schema.$ref) return ANY;
    const closed = schema.additionalProperties === false || (schema.properties && !schema.additionalProperties);
    return { text: closed ? '{}' : `Record<string, ${write(schema.additionalProperties, walk).text}>` };
  }
  const required = new Set(Array.isArray(schema.required) ? schema.required : []);
  const fields = properties.map(([key, field]) => {
    const comment = walk.comments && isRecord(field) ? docComment(field.description, MAX_FIELD_COMMENT_CHARS) : '';
    const type = write(field, walk).text;
    const annotation = walk.bareStrings && type === 'string' ? '' : `: ${type}`;
    return `${comment}${keyOf(key)}${required.has(key) ? '' : '?'}${annotation}`;
  });
  return { text: `{${fields.join(', ')}}` };
}

export function keyOf(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name);
}

function union(members: Written[]): Written {
  if (members.length === 0 || members.includes(ANY)) return ANY;
  const texts = [...new Set(members.map((member) => member.text))];
  return { text: texts.join('|'), compound: texts.length > 1 || members.some((member) => member.compound) };
}

const bracketed = ({ text, compound }: Written): string => (compound ? `(${text})` : text);
