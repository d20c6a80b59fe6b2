import { type Options, parse } from 'csv-parse/sync';
import { decodeText, type TextForm } from '../../files/text.ts';
import { codeOf, messageOf, Problem } from '../../protocol/problem.ts';
import { MAX_CELLS, type Row, tooManyCells } from './table.ts';

const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLED_CHARS = 100_000;
const SAMPLED_ROWS = 200;
/** The apostrophe that keeps a spreadsheet from running text as a formula. */
const DEFUSED = /^'(?='*[=+\-@\t\r])/;

export interface Csv extends TextForm {
  delimiter: string;
  text: string;
  rows: Row[];
}

function records(text: string, delimiter: string, more: Options = {}): string[][] {
  const options = { delimiter, record_delimiter: ['\r\n', '\n', '\r'], relax_quotes: true, relax_column_count: true };
  try {
    return parse(text, { ...options, ...more, trim: true });
  } catch {
    // Trimming trips over a field such as `"Big" mug`.
    return parse(text, { ...options, ...more }).map((cells: string[]) => cells.map((cell) => cell.trim()));
  }
}

/** How well a delimiter explains the sample: the rows that share one width, less the fields that it leaves with a quote astray. */
function fit(sample: string, delimiter: string): number {
  const rows = records(sample, delimiter, { to: SAMPLED_ROWS, skip_records_with_error: true, skip_empty_lines: true });
  const byWidth = Map.groupBy(rows, (cells) => cells.length);
  byWidth.delete(1);
  const [best = []] = [...byWidth.values()].sort((a, b) => b.length - a.length);
  const split = rows.filter((cells) => cells.length > 1);
  // One column of amounts with decimal commas, or of names with commas, has no row that could be its header.
  if (delimiter === ',' && split.length < rows.length && split.every((cells) => /^-?[\d.]+,\d+$/.test(cells.join())))
    return 0;
  if (split.length * 2 < rows.length && best.length < 2) return 0;
  const astray = split.filter((cells) => cells.some((cell) => /^"|"$/.test(cell))).length;
  return (best.length + split.length) / 2 - astray / 2;
}

function findDelimiter(name: string, text: string): string {
  const sample = text.slice(0, SAMPLED_CHARS);
  const fits = DELIMITERS.map((delimiter) => (sample.includes(delimiter) ? fit(sample, delimiter) : 0));
  const best = Math.max(...fits);
  if (best > 0) return DELIMITERS[fits.indexOf(best)] ?? ',';
  if (/\.tsv$/i.test(name)) return '\t';
  // A single column: take a delimiter that leaves its cells whole.
  const bare = sample.replace(/"[^"]*"/g, '');
  return [',', ';', '\t'].find((delimiter) => !bare.includes(delimiter)) ?? '\0';
}

function countOf(text: string, mark: string): number {
  let count = 0;
  for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) count++;
  return count;
}

/** Blanks the lines that are no part of the table, so that rows keep their numbers. */
function unwrapped(text: string): string {
  const bare = text.replace(/^"?sep=.?"?(?=[\r\n])/i, '');
  return bare.startsWith('```') ? bare.replace(/^```.*/gm, '') : bare;
}

function decode(name: string, bytes: Buffer): TextForm & { text: string } {
  // Fixed-width exports pad with NUL, which would otherwise make the file look like something other than text.
  const decoded = decodeText(bytes) ?? decodeText(Buffer.from(bytes.filter((byte) => byte !== 0)));
  const head = decoded?.text.slice(0, SAMPLED_CHARS) ?? '';
  const controls = head.match(/(?![\t\n\r])\p{Cc}/gu)?.length ?? 0;
  if (!decoded || controls * 20 > head.length || /^\s*(%PDF-|<!doctype|<html|<\?xml|<table|\[\s*\{)/i.test(head)) {
    throw new Problem(`${name} is not a CSV, TSV or XLSX table. Save it as one of those.`);
  }
  return decoded;
}

/** With `most`, reads only that many rows from the top. */
export function readCsv(name: string, bytes: Buffer, most?: number): Csv {
  const decoded = decode(name, bytes);
  const text = unwrapped(decoded.text);
  const delimiter = /^"?sep=(.)"?[\r\n]/i.exec(decoded.text)?.[1] ?? findDelimiter(name, text);
  const lines = (): number => Math.max(countOf(text, '\n'), countOf(text, '\r'));
  if (most === undefined && countOf(text, delimiter) + lines() > MAX_CELLS) throw tooManyCells(name);
  try {
    const rows = records(text, delimiter, most === undefined ? {} : { to: most })
      .map((cells, at) => ({ number: at + 1, cells: cells.map((cell) => cell.replace(DEFUSED, '')) }))
      .filter(({ cells }) => cells.some((cell) => cell.trim() !== ''));
    return { ...decoded, delimiter, rows };
  } catch (error) {
    if (codeOf(error) !== 'CSV_QUOTE_NOT_CLOSED') throw new Problem(`${name} cannot be read: ${messageOf(error)}.`);
    const row = (error as { records: number }).records + 1;
    throw new Problem(`${name} opens a quotation mark in row ${row} and never closes it. Close it, or double it.`);
  }
}
