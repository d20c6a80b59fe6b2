import type { ReactNode } from 'react';
import { labelOf } from '../words.ts';
import { Field, Select, Tick, typed } from './fields.tsx';

type Options = { enum?: string[]; enumNames?: string[]; oneOf?: Titled[]; anyOf?: Titled[] };
type Titled = { const: string; title?: string };

interface Property extends Options {
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  format?: string;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  items?: Options;
}

/** The JSON Schema of a flat object. */
export interface FlatSchema {
  properties?: Record<string, Property>;
  required?: string[];
}

const INPUT_TYPES: Record<string, string> = { email: 'email', uri: 'url', date: 'date' };
const isNumeric = ({ type }: Property): boolean => type === 'number' || type === 'integer';
/** Keeps a schema's names apart from those of the form around it. */
const fieldName = (key: string): string => `value:${key}`;

function optionsOf({ enum: values, enumNames, oneOf, anyOf }: Options): [string, string][] | undefined {
  if (values) return values.map((value, index) => [value, enumNames?.[index] ?? value]);
  return (oneOf ?? anyOf)?.map((option) => [option.const, option.title ?? option.const]);
}

function SchemaField({ id, property, required }: { id: string; property: Property; required: boolean }): ReactNode {
  const common = { name: fieldName(id), label: property.title ?? labelOf(id), hint: property.description };
  const options = optionsOf(property.items ?? property);
  if (property.type === 'boolean') return <Tick {...common} defaultChecked={property.default === true} />;
  if (property.type === 'array' && options) {
    const defaultValue = [property.default ?? []].flat().map(String);
    return <Select {...common} options={options} required={required} defaultValue={defaultValue} multiple />;
  }
  const defaultValue = String(property.default ?? '');
  if (options)
    return (
      <Select {...common} required={required} defaultValue={defaultValue} options={[['', 'Choose…'], ...options]} />
    );
  const { minimum: min, maximum: max, minLength, maxLength } = property;
  const kind = isNumeric(property)
    ? { type: 'number', step: property.type === 'integer' ? 1 : 'any', min, max }
    : { type: INPUT_TYPES[property.format ?? ''], minLength, maxLength };
  return <Field {...common} {...kind} required={required} defaultValue={defaultValue} />;
}

export function SchemaFields({ schema: { properties = {}, required = [] } }: { schema: FlatSchema }): ReactNode {
  return Object.entries(properties).map(([id, property]) => (
    <SchemaField key={id} id={id} property={property} required={required.includes(id)} />
  ));
}

/** What was put into those fields, each in its own type. An empty field is left out. */
export function valuesOf({ properties = {} }: FlatSchema, form: FormData): Record<string, unknown> {
  const values = Object.entries(properties).map(([id, property]) => {
    if (property.type === 'boolean') return [id, form.has(fieldName(id))];
    if (property.type === 'array') return [id, form.getAll(fieldName(id))];
    if (typed(form, fieldName(id)) === undefined) return [id, undefined];
    return [id, isNumeric(property) ? Number(form.get(fieldName(id))) : form.get(fieldName(id))];
  });
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}
