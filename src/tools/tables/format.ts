import { Problem } from '../../protocol/problem.ts';

const ZIP = '504b0304';
const OLD_OFFICE = 'd0cf11e0';

export type Format = 'csv' | 'tsv' | 'xlsx';

/** The extension picks the format that is written. */
export const EXTENSION: RegExp = /\.(csv|tsv|xlsx)$/i;
export const formatOf = (path: string): Format => (EXTENSION.exec(path)?.[1]?.toLowerCase() ?? 'csv') as Format;
export const usualDelimiter = (format: Format): string => (format === 'tsv' ? '\t' : ',');

/** A file is known by its first bytes, since exports often have the wrong extension. */
export function isWorkbook(name: string, bytes: Buffer): boolean {
  const start = bytes.toString('hex', 0, 4);
  if (start !== OLD_OFFICE) return start === ZIP;
  throw new Problem(`${name} is an old .xls workbook, or has a password. Save it as .xlsx without one, or as CSV.`);
}
