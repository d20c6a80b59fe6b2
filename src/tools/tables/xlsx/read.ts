import { Problem } from '../../../protocol/problem.ts';
import type { Row } from '../table.ts';
import { damaged } from './archive.ts';
import { mainSheet, readSheet } from './sheet.ts';
import { openWorkbook, sheetNamed } from './workbook.ts';

export async function readRows(name: string, bytes: Buffer, sheet: string | undefined): Promise<Row[]> {
  try {
    const workbook = await openWorkbook(name, bytes);
    if (sheet === undefined) return mainSheet(workbook).rows;
    const entry = sheetNamed(workbook, sheet);
    if (entry) return readSheet(workbook, entry).rows;
    const names = workbook.sheets.map((one) => JSON.stringify(one.name)).join(', ');
    throw new Problem(`${name} has no sheet ${JSON.stringify(sheet)}. Its sheets are ${names}.`);
  } catch (error) {
    throw damaged(name, error);
  }
}
