import { type Cell, isEmpty, MAX_CELLS, type Row, tooManyCells } from '../table.ts';
import { dateText } from './dates.ts';
import { columnOf, MAX_COLUMNS } from './grid.ts';
import type { SheetEntry, Workbook } from './workbook.ts';
import { type Attributes, fromXml, scan } from './xml.ts';

/** A `<row>` and where it lies in the sheet's text. */
export interface RowSpan {
  number: number;
  start: number;
  end: number;
}

export interface Sheet {
  entry: SheetEntry;
  xml: string;
  rows: Row[];
  /** The last row that holds a value or a formula, with the style of each of its cells. */
  last?: RowSpan & { styles: (string | undefined)[] };
  /** For each column that holds a date, that date's style. */
  dateStyles: (string | undefined)[];
  /** The rows below that one, which hold only formatting. */
  blanks: RowSpan[];
  /** How many formulas were saved without a value. */
  uncalculated: number;
}

function cellValue(workbook: Workbook, { t: type, s: style = '0' }: Attributes, text: string): Cell {
  if (text === '') return null;
  if (type === 's') return workbook.strings[Number(text)] ?? null;
  if (type === 'b') return text === '1' || text === 'true';
  if (type === 'd') return text.replace(/(T00:00:00)?(\.\d+)?Z?$/, '');
  const number = Number(text);
  if ((type ?? 'n') !== 'n' || !Number.isFinite(number)) return fromXml(text);
  const [date, digits] = [workbook.dateStyles.get(style), workbook.paddedStyles.get(style)];
  if (date) return dateText(number, date, workbook.from1904);
  return digits && /^\d+$/.test(text) ? text.padStart(digits, '0') : number;
}

/** A formula gives the value that was saved with it. */
export function readSheet(workbook: Workbook, entry: SheetEntry): Sheet {
  const xml = workbook.parts.get(entry.path)?.toString();
  if (xml === undefined) throw new RangeError(`its sheet ${entry.name} is missing`);
  const sheet: Sheet = { entry, xml, rows: [], dateStyles: [], blanks: [], uncalculated: 0 };
  let row = { number: 0, start: 0, used: false, cells: [] as Cell[], styles: [] as (string | undefined)[] };
  let [cell, position, text] = [{} as Attributes, -1, ''];
  let [inValue, inReading, inData, size] = [false, false, false, 0];
  let awaitsValue = false;

  function endCell(): void {
    const value = cellValue(workbook, cell, text);
    if (awaitsValue && text === '') sheet.uncalculated++;
    if (cell.s) row.styles[position] = cell.s;
    if (text !== '' && (cell.t ?? 'n') === 'n' && workbook.dateStyles.has(cell.s ?? ''))
      sheet.dateStyles[position] = cell.s;
    if (!isEmpty(typeof value === 'string' ? value.trim() : value)) row.cells[position] = value;
  }

  function endRow(end: number): void {
    const { number, start, cells, styles, used } = row;
    size += Math.max(cells.length, 1);
    if (size > MAX_CELLS) throw tooManyCells(workbook.name);
    if (cells.length > 0) sheet.rows.push({ number, cells });
    if (cells.length === 0 && !used) sheet.blanks.push({ number, start, end });
    else [sheet.last, sheet.blanks] = [{ number, start, end, styles }, []];
  }

  scan(xml, {
    open(name, attributes, at) {
      inValue = name === 'v' || (name === 't' && !inReading);
      // Only a formula that gives text can have an empty value.
      if (name === 'f' || name === 'c' || (name === 'v' && cell.t === 'str')) awaitsValue = name === 'f';
      if (name === 'c') {
        [cell, position, text] = [attributes, attributes.r ? columnOf(attributes.r) : position + 1, ''];
        if (position < 0 || position >= MAX_COLUMNS) throw new RangeError('it has a cell outside the sheet');
      } else if (name === 'row') {
        row = { number: Number(attributes.r) || row.number + 1, start: at, used: false, cells: [], styles: [] };
        position = -1;
      } else if (name === 'f' && inData) row.used = true;
      else if (name === 'rPh') inReading = true;
      else if (name === 'sheetData') inData = true;
    },
    text(more) {
      if (inValue) text += more;
    },
    close(name, at) {
      inValue = false;
      if (name === 'c' && inData) endCell();
      else if (name === 'row' && inData) endRow(at);
      else if (name === 'rPh') inReading = false;
      else if (name === 'sheetData') inData = false;
    },
  });
  return sheet;
}
