import { isRecord, tryJson } from '../json.ts';

export interface Table {
  columns: string[];
  rows: Record<string, unknown>[];
}

/** What a script logged and returned. */
export interface Returned {
  text: string;
  /** The returned value, where it is a list of records. `text` then holds the rest. */
  table?: Table;
}

/** `result` is a finished run's: the logged lines, the returned value, an empty line and a line of counts. */
export function returnedOf(result: string): Returned {
  const text = result.slice(0, Math.max(0, result.lastIndexOf('\n\n')));
  const start = text.startsWith('[') && tableOf(text) ? 0 : text.lastIndexOf('\n[') + 1;
  const table = tableOf(text.slice(start));
  return table ? { text: text.slice(0, start).trimEnd(), table } : { text };
}

function tableOf(json: string): Table | undefined {
  const rows = tryJson(json);
  if (!Array.isArray(rows) || !rows.every(isRecord)) return undefined;
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  return columns.length > 0 ? { columns, rows } : undefined;
}
