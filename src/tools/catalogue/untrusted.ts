import { shorten } from '../../protocol/text.ts';

/** A server's words as one bounded line, without the invisible characters that could hide an instruction from the person. */
export function plainLine(text: unknown, maxChars: number): string {
  if (typeof text !== 'string') return '';
  const visible = text
    .slice(0, maxChars * 4)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/[\p{Cf}\p{Cs}]/gu, '');
  return shorten(visible.trim(), maxChars);
}

/** A doc comment that its text cannot close, followed by a space. Nothing for no text. */
export function docComment(text: unknown, maxChars: number): string {
  const line = plainLine(text, maxChars).replaceAll('*/', '*\\/');
  return line ? `/** ${line} */ ` : '';
}

/** A TypeScript literal that stays on one line and shows all that it holds. */
export function literal(value: string | number | boolean | null): string {
  return JSON.stringify(value).replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, (hidden) =>
    hidden
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
}
