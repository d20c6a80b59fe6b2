import type { Cell } from './table.ts';

const LABEL = /^(?:(?:grand )?totals?|sum|summe|gesamt(?:summe)?|totaal|totale|totalt|suma|razem|итого|合計|合计):?$/i;
/** A saved total is rounded to cents. */
const ROUNDING = 0.0051;

/** Whether the last row is called a total, and is one: in some column it is the sum of the two or more rows above. */
export function endsInTotals(rows: Cell[][]): boolean {
  const last = rows.at(-1);
  if (!last || rows.length < 3 || !last.some((cell) => typeof cell === 'string' && LABEL.test(cell.trim())))
    return false;
  const above = rows.slice(0, -1);
  const sumOf = (at: number): number =>
    above.reduce((sum, row) => sum + (typeof row[at] === 'number' ? row[at] : 0), 0);
  return last.some((cell, at) => typeof cell === 'number' && cell !== 0 && Math.abs(sumOf(at) - cell) < ROUNDING);
}
