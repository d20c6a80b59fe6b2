import { Problem } from '../../protocol/problem.ts';
import { moreCsv, newCsv } from './csv/write.ts';
import { type Format, isWorkbook, usualDelimiter } from './format.ts';
import type { Table } from './table.ts';
import { changeWorkbook, checkReplaceable } from './xlsx/change.ts';
import { newWorkbook } from './xlsx/write.ts';

export interface Saving {
  table: Table;
  format: Format;
  sheet: string | undefined;
  append: boolean;
}

/** The bytes to write. With `old`, they are the whole changed workbook, or only what is appended to a text file. */
export async function saveTable(name: string, old: Buffer | undefined, saving: Saving): Promise<Uint8Array> {
  const { table, format, sheet, append } = saving;
  if (format !== 'xlsx' && !append) return newCsv(table, usualDelimiter(format), old);
  if (format === 'xlsx' && !append && sheet === undefined) {
    if (old) await checkReplaceable(name, old);
    return newWorkbook(table);
  }
  if (old && isWorkbook(name, old) !== (format === 'xlsx')) {
    throw new Problem(
      `${name} does not hold what its extension says, so nothing was added. Rename it, or write it anew.`,
    );
  }
  if (format === 'xlsx') return old ? changeWorkbook(name, old, table, sheet, append) : newWorkbook(table, sheet);
  const delimiter = usualDelimiter(format);
  return old ? moreCsv(name, old, table, delimiter) : newCsv(table, delimiter);
}
