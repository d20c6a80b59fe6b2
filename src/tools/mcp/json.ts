import { mayHoldLongInteger, parseExactly, tryJson } from '../../protocol/json.ts';

const MAX_REMEMBERED = 10_000;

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

  const parse = (text: string): unknown =>
    parseExactly(text, (digits) => {
      if (seen.size >= MAX_REMEMBERED) seen.delete(seen.values().next().value ?? '');
      seen.add(digits);
    });

  return {
    parse,
    quote: (text) => (mayHoldLongInteger(text) && JSON.stringify(tryJson(text, parse))) || text,
    wasNumber: (digits) => seen.has(digits),
  };
}

/** Some readers end a line at these characters, which JSON lets stand in a string. */
export function escapeLineBreaks(json: string): string {
  return json.replace(/[\u0085\u2028\u2029]/g, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
