import { Problem } from '../../protocol/problem.ts';
import { figure } from '../../protocol/text.ts';
import { type Layout, layoutOf } from './header.ts';
import { type Decimal, numberColumns, numberIn } from './numbers.ts';
import { type Cell, isEmpty, MAX_CELLS, tooManyCells } from './table.ts';

const MAX_ANSWER_CHARS = 50_000_000;
const ZIP = '504b0304';
const OLD_OFFICE = 'd0cf11e0';

export interface Reading {
  sheet?: string | undefined;
  header?: number | undefined;
  decimal?: Decimal | undefined;
  raw?: boolean | undefined;
  offset?: number | undefined;
  limit?: number | undefined;
}

export interface Loaded {
  columns: string[];
  rows: Record<string, Cell>[];
}

type Convert = (cell: Cell | undefined) => Cell;

const asText: Convert = (cell) => cell ?? '';
const asValue: Convert = (cell) => (isEmpty(cell) ? null : cell);

/** A file is known by its first bytes, since exports often have the wrong extension. */
export function isWorkbook(name: string, bytes: Buffer): boolean {
  const start = bytes.toString('hex', 0, 4);
  if (start !== OLD_OFFICE) return start === ZIP;
  throw new Problem(`${name} is an old .xls workbook, or has a password. Save it as .xlsx without one, or as CSV.`);
}

async function fromWorkbook(name: string, bytes: Buffer, reading: Reading): Promise<[Layout, Convert[]]> {
  const { readRows } = await import('./xlsx/read.ts');
  const layout = layoutOf(name, await readRows(name, bytes, reading.sheet), reading.header);
  if (layout.places.size * layout.body.length > MAX_CELLS) throw tooManyCells(name);
  const holdsNumbers = (position: number): boolean =>
    layout.body.some(({ cells }) => typeof cells[position] === 'number');
  return [layout, [...layout.places.values()].map((position) => (holdsNumbers(position) ? asValue : asText))];
}

async function fromText(name: string, bytes: Buffer, reading: Reading): Promise<[Layout, Convert[]]> {
  const { rows, delimiter } = (await import('./csv-read.ts')).readCsv(name, bytes);
  const layout = layoutOf(name, rows, reading.header);
  if (layout.places.size * layout.body.length > MAX_CELLS) throw tooManyCells(name);
  const numeric = reading.raw ? undefined : numberColumns(name, layout, delimiter, reading.decimal);
  const converter = (column: string): Convert => {
    const decimal = numeric?.get(column);
    if (!decimal) return asText;
    const other = reading.decimal ?? (decimal === '.' ? ',' : '.');
    return (cell) =>
      isEmpty(cell) ? null : (numberIn(String(cell), decimal) ?? numberIn(String(cell), other) ?? cell);
  };
  return [layout, [...layout.places.keys()].map(converter)];
}

export async function loadTable(name: string, bytes: Buffer, reading: Reading = {}): Promise<Loaded> {
  const [{ places, body }, converters] = await (isWorkbook(name, bytes) ? fromWorkbook : fromText)(
    name,
    bytes,
    reading,
  );
  const { offset = 0, limit = Infinity } = reading;
  const columns = [...places];
  let size = 0;
  const rows = body.slice(offset, offset + limit).map(({ cells }) => {
    const entries = columns.map(([column, position], at): [string, Cell] => {
      const value = (converters[at] ?? asText)(cells[position]);
      size += column.length + String(value).length;
      return [column, value];
    });
    if (size <= MAX_ANSWER_CHARS) return Object.fromEntries(entries);
    throw new Problem(
      `The ${figure(body.length)} rows of ${name} pass the limit of ${figure(MAX_ANSWER_CHARS)} characters for one answer. ` +
        'Read them in parts, with offset and limit.',
    );
  });
  return { columns: [...places.keys()], rows };
}
