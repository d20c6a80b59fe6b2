/** Reads an MCP server as a person types it, in the app or in the terminal. */
import { UsageProblem } from './problem.ts';

export const isAddress = (text: string): boolean => /^\s*https?:\/\//i.test(text);

/** Quotes keep a word together. A backslash stays, since it parts a path on Windows. */
export const commandWords = (line: string): string[] =>
  (line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/(["'])(.*?)\1/g, '$2'));

/** Variables or headers. `form` shows the person how one is written. */
export function pairsOf(
  given: string[] | undefined,
  separator: string,
  form: string,
): Record<string, string> | undefined {
  const entries = given?.map((text) => {
    const at = text.indexOf(separator);
    if (at < 1) throw new UsageProblem(`Write it as ${form}.`);
    return [text.slice(0, at).trim(), text.slice(at + 1).trim()];
  });
  return entries && Object.fromEntries(entries);
}
