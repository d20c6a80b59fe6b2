type Schema = Record<string, unknown>;

/**
 * A tool's input as every provider takes it: an object with `properties`, and no choice of shapes at the top.
 * What this loosens is still checked, by `callTool`.
 */
export function plainSchema({ $schema, anyOf, oneOf, allOf, ...schema }: Schema): Schema {
  const shapes = [anyOf, oneOf, allOf, schema].flat() as (Schema | undefined)[];
  return { ...schema, type: 'object', properties: Object.assign({}, ...shapes.map((shape) => shape?.properties)) };
}
