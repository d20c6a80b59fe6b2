import { posix } from 'node:path';
import { Problem } from '../../../protocol/problem.ts';
import { layoutOf } from '../header.ts';
import { arrange, type Cell, type Table } from '../table.ts';
import { checkNoTotals } from '../totals.ts';
import { damaged, pack } from './archive.ts';
import { dateSerial } from './dates.ts';
import { mainSheet } from './main-sheet.ts';
import { relationTag, rowsXml, type Styles, sheetTag, sheetXml, typeTag } from './markup.ts';
import { readSheet, type Sheet } from './sheet.ts';
import { dropStaleValues } from './stale.ts';
import {
  openWorkbook,
  relationsOf,
  relationsPath,
  type SheetEntry,
  sheetNamed,
  textOf,
  type Workbook,
} from './workbook.ts';
import { tagsOf } from './xml.ts';

const CONTENT_TYPES = '[Content_Types].xml';
const FORMULA = /<(\w+:)?f[\s/>]/;

function refusal({ name }: Workbook, reason: string): Problem {
  return new Problem(`${name} was left as it is, because ${reason}. Write to a new sheet or a new file.`);
}

function edit({ parts }: Workbook, path: string, change: (xml: string) => string): void {
  parts.set(path, Buffer.from(change(textOf(parts, path))));
}

function insert(workbook: Workbook, path: string, closing: string, tag: string): void {
  edit(workbook, path, (xml) => {
    if (xml.includes(closing)) return xml.replace(closing, () => tag + closing);
    throw new Problem(`${workbook.name} is in a form of XLSX that Whelk can read but not add to. Write a new file.`);
  });
}

function addSheet(workbook: Workbook, name: string, table: Table): void {
  const { parts, path } = workbook;
  const tags = tagsOf(textOf(parts, path), 'sheet');
  if (tags.some((tag) => tag.name?.toLowerCase() === name.toLowerCase())) throw refusal(workbook, `${name} is a chart`);
  const ids = new Set(relationsOf(parts, path).map(({ id }) => id));
  const pathOf = (number: number): string => posix.join(posix.dirname(path), `worksheets/sheet${number}.xml`);
  let number = Math.max(0, ...tags.map(({ sheetId }) => Number(sheetId) || 0)) + 1;
  while (parts.has(pathOf(number)) || ids.has(`rId${number}`)) number++;
  insert(workbook, path, '</sheets>', sheetTag(name, number, `rId${number}`));
  const relation = relationTag(`rId${number}`, 'worksheet', `worksheets/sheet${number}.xml`);
  insert(workbook, relationsPath(path), '</Relationships>', relation);
  insert(workbook, CONTENT_TYPES, '</Types>', typeTag(pathOf(number), 'worksheet'));
  parts.set(pathOf(number), Buffer.from(sheetXml(table)));
}

/** Rows that were read from a sheet and are written back bring only its values. */
function checkHoldsOnlyValues(workbook: Workbook, { name, path }: SheetEntry): void {
  const lost = (what: string): Problem => refusal(workbook, `its sheet ${name} holds ${what}, which would be lost`);
  if (relationsOf(workbook.parts, path).some(({ type }) => type !== 'hyperlink' && type !== 'printerSettings')) {
    throw lost('a chart, a picture, comments or an Excel table');
  }
  if (FORMULA.test(textOf(workbook.parts, path))) throw lost('formulas');
}

/** For a write that names no sheet, and so replaces the whole file. What is no workbook has no sheets to lose. */
export async function checkReplaceable(name: string, bytes: Buffer): Promise<void> {
  const workbook = await openWorkbook(name, bytes).catch(() => undefined);
  if (!workbook) return;
  const names = tagsOf(textOf(workbook.parts, workbook.path), 'sheet').map((tag) => JSON.stringify(tag.name));
  if (names.length > 1) {
    throw new Problem(
      `${name} was left as it is, because its sheets ${names.join(', ')} would all be lost. Name one with sheet, or delete the file first.`,
    );
  }
  for (const entry of workbook.sheets) checkHoldsOnlyValues(workbook, entry);
}

/** In a column whose style is a date's, ISO text becomes a date. */
function withDates({ dateStyles, from1904 }: Workbook, rows: Cell[][], styles: Styles): Cell[][] {
  return rows.map((cells) =>
    cells.map((cell, at) =>
      typeof cell === 'string' && dateStyles.has(styles[at] ?? '') ? (dateSerial(cell, from1904) ?? cell) : cell,
    ),
  );
}

/** The style of each column that the sheet has under the same name, if it is a date's. Formulas may count on those. */
function dateColumns(workbook: Workbook, entry: SheetEntry, { columns }: Table): Styles {
  const { rows, dateStyles } = readSheet(workbook, entry);
  const { places } = layoutOf(workbook.name, rows);
  return columns.map((column) => dateStyles[places.get(column.trim()) ?? -1]);
}

function replaceSheet(workbook: Workbook, entry: SheetEntry, table: Table): void {
  const [{ parts }, { path }] = [workbook, entry];
  checkHoldsOnlyValues(workbook, entry);
  const styles = dateColumns(workbook, entry, table);
  const rows = withDates(workbook, table.rows, styles);
  parts.set(path, Buffer.from(sheetXml({ ...table, rows }, { styles })));
  parts.delete(relationsPath(path));
  dropStaleValues(workbook, entry, 1);
}

/** Lengthens the ranges that end on the old last row, so that a filter or an Excel table takes in the new rows. */
function lengthen(xml: string, from: number, to: number): string {
  return xml.replace(new RegExp(`(<(?:table|autoFilter)\\s[^<>]*?\\bref="[A-Z]+\\d+:[A-Z]+)${from}"`, 'g'), `$1${to}"`);
}

/** Only the new rows are written. They take the styles of the last row, and in a column of dates they become dates. */
function appendRows(workbook: Workbook, { entry, xml, rows, last, blanks }: Sheet, table: Table): void {
  if (!last || rows.length === 0) {
    if (last) throw refusal(workbook, 'that sheet has formulas but no header row');
    replaceSheet(workbook, entry, table);
    return;
  }
  if (!xml.startsWith('<row', last.start)) throw refusal(workbook, 'Whelk cannot add to its form of XLSX');
  const { places, body } = layoutOf(workbook.name, rows);
  const styles = body.length > 0 ? last.styles : [];
  checkNoTotals(
    workbook.name,
    body.map(({ cells }) => Array.from(cells, (cell) => cell ?? null)),
  );
  const added = withDates(workbook, arrange(workbook.name, table, places), styles);
  const end = last.number + added.length;
  for (const { type, path } of relationsOf(workbook.parts, entry.path)) {
    if (type !== 'table') continue;
    if (/totalsRowCount="[1-9]/.test(textOf(workbook.parts, path)))
      throw refusal(workbook, 'its table ends in a totals row');
    edit(workbook, path, (part) => lengthen(part, last.number, end));
  }
  const above = xml.slice(0, last.end).replace(/<dimension\s[^<>]*\/>/, '');
  const below = xml.slice(blanks.findLast(({ number }) => number <= end)?.end ?? last.end);
  const whole = above + rowsXml(added, last.number + 1, styles) + lengthen(below, last.number, end);
  workbook.parts.set(entry.path, Buffer.from(whole));
  dropStaleValues(workbook, entry, last.number + 1);
}

/** Adds to one sheet, replaces it or makes it. The other sheets keep their content. */
export async function changeWorkbook(
  name: string,
  bytes: Buffer,
  table: Table,
  sheet: string | undefined,
  append: boolean,
): Promise<Uint8Array> {
  try {
    const workbook = await openWorkbook(name, bytes);
    const entry = sheet === undefined ? undefined : sheetNamed(workbook, sheet);
    if (sheet !== undefined && !entry) addSheet(workbook, sheet, table);
    else if (entry && !append) replaceSheet(workbook, entry, table);
    else appendRows(workbook, entry ? readSheet(workbook, entry) : mainSheet(workbook), table);
    // Formulas were saved with values that the new rows may have made wrong.
    edit(workbook, workbook.path, (xml) => xml.replace(/<calcPr(?![^<>]*fullCalcOnLoad)/, '$& fullCalcOnLoad="1"'));
    return pack(workbook.parts);
  } catch (error) {
    throw damaged(name, error);
  }
}
