import { isEmpty } from '../table.ts';
import { readSheet, type Sheet } from './sheet.ts';
import type { Workbook } from './workbook.ts';

const MAX_COVER_ROWS = 3;

/** A few lone lines, such as a title and the date of an export. */
const isCover = ({ rows }: Sheet): boolean =>
  rows.length <= MAX_COVER_ROWS && rows.every(({ cells }) => cells.filter((cell) => !isEmpty(cell)).length === 1);

/** Of the sheets that can be seen, the first that is more than a cover; or else the first that holds anything. */
export function mainSheet(workbook: Workbook): Sheet {
  let first: Sheet | undefined;
  const distinct = new Map(workbook.sheets.map((entry) => [entry.path, entry]));
  for (const entry of [...distinct.values()].sort((a, b) => Number(a.hidden) - Number(b.hidden))) {
    if (first && entry.hidden) break;
    const sheet = readSheet(workbook, entry);
    if (!isCover(sheet)) return sheet;
    if (!first || (first.rows.length === 0 && sheet.rows.length > 0)) first = sheet;
  }
  return first as Sheet;
}
