import { expect, test } from 'vitest';
import { dropStaleValues } from './stale.ts';
import type { Workbook } from './workbook.ts';

/** The rows of `sheet` that keep their values, when Sales gets new rows from the tenth on. Each row has one formula. */
function kept(sheet: 'Sales' | 'Other', ...formulas: string[]) {
  const rows = formulas.map((formula, at) => {
    const tag = formula.startsWith('<') ? formula : `<f>${formula}</f>`;
    return `<row r="${at + 1}"><c>${tag}<v>${at + 1}</v></c></row>`;
  });
  const parts = new Map([
    ['book', Buffer.from('<definedName name="Takings"/>')],
    [sheet, Buffer.from(rows.join(''))],
  ]);
  const sheets = ['Sales', 'Other'].map((name) => ({ name, path: name, hidden: false }));
  dropStaleValues({ parts, sheets, path: 'book' } as Workbook, sheets[0]!, 10);
  return [...String(parts.get(sheet)).matchAll(/<v>(\d)/g)].map(([, row]) => Number(row));
}

test('values stay while no formula may read the new rows', () => {
  expect(kept('Sales', 'B2*C2', 'SUM(B2:B9)', 'LOG10(B2)', 'VLOOKUP(A2,Other!$A$1:$B$99,2)')).toEqual([1, 2, 3, 4]);
  expect(kept('Other', 'SUM(B:B)')).toEqual([1]);
});

test.each(['SUM(B:B)', 'SUM($B$2:$B$99)', 'B10', 'SUM(T[n])', 'SUM(Takings)', 'SUM(Sales!B:B)', 'SUM(Jan:Dec!B20)'])(
  'with %s, only the rows that read nothing but themselves keep theirs',
  (formula) => {
    const shared = ['<f t="shared" si="0">SUM($B3:C3)</f>', '<f t="shared" si="0"/>'];
    expect(kept('Sales', formula, 'A1*2', ...shared, 'T[[#This Row],[n]]*2', 'B$6')).toEqual([3, 4, 5]);
  },
);
