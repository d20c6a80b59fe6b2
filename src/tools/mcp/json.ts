const LONG_DIGITS = /\d{16}/;
const MOST_REMEMBERED = 10_000;

/** Whether a text is a whole number that JavaScript would round. */
export function isLongInteger(text: string): boolean {
  return /^-?[1-9]\d{15,}$/.test(text) && !Number.isSafeInteger(Number(text));
}

/** Reads one server's JSON. A whole number that JavaScript would round becomes a string of its digits. */
export interface ExactJson {
  parse(text: string): unknown;
  /** The same text with such numbers in quotes, for a reader that would round them. */
  quote(text: string): string;
  /** Whether the server sent these digits as a number. */
  wasNumber(digits: string): boolean;
}

export function exactJson(): ExactJson {
  const seen = new Set<string>();

  function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
    if (typeof value !== 'number' || !context?.source || !isLongInteger(context.source)) return value;
    if (seen.size >= MOST_REMEMBERED) seen.delete(seen.values().next().value ?? '');
    seen.add(context.source);
    return context.source;
  }

  return {
    parse: (text) => JSON.parse(text, LONG_DIGITS.test(text) ? keepDigits : undefined),
    quote(text) {
      try {
        return LONG_DIGITS.test(text) ? JSON.stringify(JSON.parse(text, keepDigits)) : text;
      } catch {
        return text;
      }
    },
    wasNumber: (digits) => seen.has(digits),
  };
}

/** Some readers end a line at these characters, which JSON lets stand in a string. */
export function escapeLineBreaks(json: string): string {
  return json.replace(/[\u0085\u2028\u2029]/g, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
