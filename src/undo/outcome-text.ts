import { counted, figure, shorten } from '../protocol/text.ts';
import type { UndoResult, UndoRow } from '../protocol/undo.ts';

const NAMED = 3;
const NAME_CHARACTERS = 200;

function some(texts: string[], separator: string): string {
  const named = texts.slice(0, NAMED).map((text) => shorten(text, NAME_CHARACTERS));
  return [...named, ...(texts.length > NAMED ? [`and ${figure(texts.length - NAMED)} more`] : [])].join(separator);
}

/** "Undid 17 changes of “Rename photos”." */
export function headlineOf({ direction, changes, title }: Pick<UndoResult, 'direction' | 'changes' | 'title'>): string {
  if (changes === 0) return `Nothing of “${title}” was ${direction}ne.`;
  return `${direction === 'undo' ? 'Undid' : 'Redid'} ${counted(changes, 'change')} of “${title}”.`;
}

/** Says enough for a model that is told on its next turn. */
export function textOf(result: Omit<UndoResult, 'text'>): string {
  const { conflicts, cannot, expired, stopped } = result;
  const summaries = (rows: UndoRow[]): string =>
    some(
      rows.map(({ summary }) => summary),
      '; ',
    );
  return [
    headlineOf(result),
    stopped && 'It was stopped before the end.',
    conflicts.length > 0 && `Left as ${conflicts.length === 1 ? 'it is' : 'they are'}: ${summaries(conflicts)}.`,
    cannot.length > 0 && `Cannot be undone: ${summaries(cannot)}.`,
    expired > 0 && `What was kept for ${counted(expired, 'change')} has expired.`,
  ]
    .filter(Boolean)
    .join(' ');
}
