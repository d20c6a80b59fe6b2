import { unifiedDiff } from '../../files/diff.ts';
import type { Files, Written } from '../../files/files.ts';
import { decodeText } from '../../files/text.ts';
import { Problem } from '../../protocol/problem.ts';
import { moreCsv, newCsv } from './csv-write.ts';
import { isWorkbook } from './load.ts';
import { type Cell, MAX_CELLS, type Table, tooManyCells } from './table.ts';

const MAX_APPENDED_FILE_BYTES = 200_000_000;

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

function tableOf(name: string, { rows, columns: given }: Writing): Table {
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

const isXlsx = (path: string): boolean => /\.xlsx$/i.test(path);

async function existing(files: Files, path: string): Promise<Buffer | undefined> {
  return files.stat(path)?.size ? files.read(path, { maxBytes: MAX_APPENDED_FILE_BYTES }) : undefined;
}

/** What to write, and whether it goes after what the file holds. */
async function bytesFor(files: Files, writing: Writing): Promise<{ bytes: Uint8Array; append: boolean }> {
  const { file_path: path, sheet, append = false } = writing;
  const name = files.show(path);
  const table = tableOf(name, writing);
  const old = append || (isXlsx(path) && sheet !== undefined) ? await existing(files, path) : undefined;
  if (old && isWorkbook(name, old) !== isXlsx(path)) {
    throw new Problem(
      `${name} does not hold what its extension says, so nothing was added. Rename it, or write it anew.`,
    );
  }
  if (isXlsx(path)) {
    const { changeWorkbook, newWorkbook } = await import('./xlsx/write.ts');
    return {
      bytes: old ? await changeWorkbook(name, old, table, sheet, append) : newWorkbook(table, sheet),
      append: false,
    };
  }
  const delimiter = /\.tsv$/i.test(path) ? '\t' : ',';
  return { bytes: old ? await moreCsv(name, old, table, delimiter) : newCsv(table, delimiter), append };
}

export async function saveTable(files: Files, writing: Writing): Promise<Written> {
  const version = files.version(writing.file_path);
  const { bytes, append } = await bytesFor(files, writing);
  if (files.version(writing.file_path) !== version) {
    throw new Problem(`${files.show(writing.file_path)} changed meanwhile, so nothing was written. Try again.`);
  }
  return files.write(writing.file_path, bytes, { append });
}

/** For the question. Rows that go into a workbook, or after others, are shown by themselves, as CSV. */
export async function previewTable(files: Files, writing: Writing): Promise<string | undefined> {
  const name = files.show(writing.file_path);
  const old = writing.append ? undefined : await existing(files, writing.file_path);
  const replaced = writing.sheet === undefined ? 'the workbook' : `the sheet ${writing.sheet}, if there is one,`;
  const before = old && (isXlsx(name) ? `(${replaced} as it is now)\n` : decodeText(old)?.text);
  const after = decodeText(newCsv(tableOf(name, writing), /\.tsv$/i.test(name) ? '\t' : ','));
  return unifiedDiff(name, before ?? '', after?.text ?? '');
}
