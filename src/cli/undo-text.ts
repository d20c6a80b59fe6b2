import { counted, figure } from '../protocol/text.ts';
import type { UndoPlan, UndoResult, UndoRow } from '../protocol/undo.ts';
import { oneLine } from './terminal-text.ts';

const LISTED_ROWS = 40;
const DIFF_LINES = 12;

function section<Row extends UndoRow>(
  heading: string,
  rows: Row[],
  line: (row: Row) => string,
  most = Infinity,
): string[] {
  if (rows.length === 0) return [];
  const more = rows.length > most ? [`  … and ${figure(rows.length - most)} more`] : [];
  return [heading, ...rows.slice(0, most).map(line), ...more];
}

function withDiff({ summary, diff }: UndoPlan['rows'][number]): string {
  const lines = diff?.trimEnd().split('\n').slice(2) ?? [];
  const more = lines.length > DIFF_LINES ? [`… ${counted(lines.length - DIFF_LINES, 'more line')}`] : [];
  return [`  ${oneLine(summary)}`, ...[...lines.slice(0, DIFF_LINES), ...more].map((line) => `      ${line}`)].join(
    '\n',
  );
}

/** What is left out, with each conflict named. */
export function exceptionLines(
  { conflicts, cannot, expired }: UndoPlan | UndoResult,
  conflictHeading: string,
): string[] {
  const explained = ({ summary, reason }: UndoRow & { reason: string }): string =>
    `  ${oneLine(`${summary}: ${reason}`)}`;
  return [
    ...section(conflictHeading, conflicts, explained),
    ...section('Cannot be undone:', cannot, explained, LISTED_ROWS),
    ...(expired > 0 ? [`What was kept for ${counted(expired, 'change')} has expired.`] : []),
  ];
}

export function planText(plan: UndoPlan, force: boolean): string {
  const heading = `To ${plan.direction} in “${oneLine(plan.title)}” (${plan.subject}):`;
  return [
    ...section(heading, plan.rows, withDiff, LISTED_ROWS),
    ...exceptionLines(
      plan,
      force ? 'In conflict, and overridden where that is possible:' : 'In conflict, and left alone:',
    ),
  ].join('\n');
}
