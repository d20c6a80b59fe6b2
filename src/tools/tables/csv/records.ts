import { type Options, parse } from 'csv-parse/sync';

/** The trimmed cells of each line, forgiving stray quotes and uneven rows. */
export function records(text: string, delimiter: string, more: Options = {}): string[][] {
  const options = { delimiter, record_delimiter: ['\r\n', '\n', '\r'], relax_quotes: true, relax_column_count: true };
  try {
    return parse(text, { ...options, ...more, trim: true });
  } catch {
    // Trimming trips over a field such as `"Big" mug`.
    return parse(text, { ...options, ...more }).map((cells: string[]) => cells.map((cell) => cell.trim()));
  }
}
