import { Problem } from '../../../protocol/problem.ts';
import { damaged } from './archive.ts';
import { mainSheet } from './main-sheet.ts';
import { readSheet, type Sheet } from './sheet.ts';
import { openWorkbook, sheetNamed } from './workbook.ts';

export interface SheetRows extends Pick<Sheet, 'rows' | 'uncalculated'> {
  sheet: string;
  /** The names of all the workbook's sheets. */
  sheets: string[];
}

export async function readRows(name: string, bytes: Buffer, sheet: string | undefined): Promise<SheetRows> {
  try {
    const workbook = await openWorkbook(name, bytes);
    const sheets = workbook.sheets.map((one) => one.name);
    const entry = sheet === undefined ? undefined : sheetNamed(workbook, sheet);
    const read = sheet === undefined ? mainSheet(workbook) : entry && readSheet(workbook, entry);
    if (read) return { rows: read.rows, uncalculated: read.uncalculated, sheet: read.entry.name, sheets };
    const names = sheets.map((one) => JSON.stringify(one)).join(', ');
    throw new Problem(`${name} has no sheet ${JSON.stringify(sheet)}. Its sheets are ${names}.`);
  } catch (error) {
    throw damaged(name, error);
  }
}
