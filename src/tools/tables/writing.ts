import type { Files } from '../../files/files.ts';
import { Problem } from '../../protocol/problem.ts';
import { formatOf } from './format.ts';
import { type Cell, MAX_CELLS, type Table, tooManyCells } from './table.ts';

/** The input of `WriteTable`. */
export interface Writing {
  file_path: string;
  rows: unknown[];
  columns?: string[] | undefined;
  sheet?: string | undefined;
  append?: boolean | undefined;
}

function cellOf(value: unknown): Cell {
  if (value === undefined || value === null) return null;
  return typeof value === 'object' ? JSON.stringify(value) : (value as Cell);
}

/** Checks the rows that a script gave, and lays them out under their columns. */
export function tableOf(name: string, { rows, columns: given }: Writing): Table {
  const objects = rows.map((row, at) => {
    if (typeof row !== 'object' || row === null || (Array.isArray(row) && !given)) {
      throw new Problem(`rows[${at}] must be an object such as { name: "Mug" }, or a list with columns given.`);
    }
    if (Array.isArray(row) && given && row.length > given.length) {
      throw new Problem(`rows[${at}] has ${row.length} cells, but columns names only ${given.length}.`);
    }
    return row as Record<string, unknown>;
  });
  const columns = given ?? [...new Set(objects.flatMap((row) => Object.keys(row)))];
  if (columns.length * objects.length > MAX_CELLS) throw tooManyCells(name);
  const pick = (row: Record<string, unknown>, column: string, at: number): unknown =>
    Array.isArray(row) ? row[at] : Object.hasOwn(row, column) ? row[column] : null;
  return { columns, rows: objects.map((row) => columns.map((column, at) => cellOf(pick(row, column, at)))) };
}

const SAMPLED_BYTES = 1_000_000;

/** The start of the text file that this write replaces, from which to learn its form. */
export async function replacedStart(files: Files, { file_path, append }: Writing): Promise<Buffer | undefined> {
  const replaces = !append && formatOf(file_path) !== 'xlsx' && files.stat(file_path)?.type === 'file';
  return replaces ? files.readPart(file_path, 0, SAMPLED_BYTES) : undefined;
}
