import { cut } from '../protocol/text.ts';

const DIFF_CHARACTERS = 20_000;
/** Comparing takes time that grows with the square of this. */
const DIFF_CHANGED_LINES = 1000;

/** A unified difference for a person to read. Past its bounds it says what is left out. */
export async function unifiedDiff(name: string, before: string, after: string): Promise<string | undefined> {
  if (before === after) return undefined;
  const { structuredPatch } = await import('diff');
  const patch = structuredPatch(name, name, before, after, '', '', { context: 3, maxEditLength: DIFF_CHANGED_LINES });
  const all = (text: string, sign: string): string[] =>
    text === ''
      ? []
      : text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => sign + line);
  const whole = (): { oldStart: number; oldLines: number; newStart: number; newLines: number; lines: string[] } => {
    const [old, fresh] = [all(before, '-'), all(after, '+')];
    return { oldStart: 1, oldLines: old.length, newStart: 1, newLines: fresh.length, lines: old.concat(fresh) };
  };
  const hunks = (patch?.hunks ?? [whole()]).map(
    (hunk) => `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@\n${hunk.lines.join('\n')}`,
  );
  const text = [`--- ${name}`, `+++ ${name}`, ...hunks].join('\n').replaceAll('\r\n', '\n');
  if (text.length <= DIFF_CHARACTERS) return `${text}\n`;
  const shown = cut(text, DIFF_CHARACTERS);
  return `${shown}\n\\ ${text.slice(shown.length).split('\n').length} more lines not shown\n`;
}
