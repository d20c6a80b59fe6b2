const LONG_DIGITS = /\d{16}/;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `undefined` if the text is not JSON. */
export function tryJson(text: string, parse: (text: string) => unknown = JSON.parse): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

export const mayHoldLongInteger = (json: string): boolean => LONG_DIGITS.test(json);

/** Whether a text is a whole number that JavaScript would round. */
export function isLongInteger(text: string): boolean {
  return /^-?[1-9]\d{15,}$/.test(text) && !Number.isSafeInteger(Number(text));
}

/** Like `JSON.parse`, but a whole number that JavaScript would round becomes a string, so that an id keeps its digits. */
export function parseExactly(json: string, onKept?: (digits: string) => void): unknown {
  if (!mayHoldLongInteger(json)) return JSON.parse(json);
  return JSON.parse(json, (_key, value: unknown, context?: { source?: string }) => {
    if (typeof value !== 'number' || !context?.source || !isLongInteger(context.source)) return value;
    onKept?.(context.source);
    return context.source;
  });
}
