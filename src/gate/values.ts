/** Each string in a JSON value, in order, with the name of the nearest field that holds it. */
export function* stringsIn(value: unknown): Generator<[field: string, text: string]> {
  const waiting: [string, unknown][] = [['', value]];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const [field, one] = next;
    if (typeof one === 'string') yield [field, one];
    if (typeof one !== 'object' || one === null) continue;
    for (const [key, inner] of Object.entries(one).reverse()) waiting.push([Array.isArray(one) ? field : key, inner]);
  }
}

/** The same text for equal values, whatever the order of their keys. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_, one: unknown) =>
    typeof one === 'object' && one !== null && !Array.isArray(one)
      ? Object.fromEntries(Object.entries(one).sort(([a], [b]) => (a < b ? -1 : 1)))
      : one,
  );
}
