import { type SheetEntry, textOf, type Workbook } from './workbook.ts';
import { tagsOf } from './xml.ts';

const ROW = /<row\b[^<>]*?\br="(\d+)"[^<>]*(?<!\/)>.*?<\/row>/gs;
const FORMULA = /<f\b[^<>]*(?<!\/)>([^<]*)<\/f>/g;
const FORMULA_AND_VALUE = /(<f\b([^<>]*?)(?:\/>|>([^<]*)<\/f>))<v>[^<]*<\/v>/g;
/** Cells of the formula's own sheet, such as `B7`, `B2:B99` or `B:B`, with the last row if there is one. */
const OWN_CELLS = /(?<![\w!$:])\$?[A-Z]{1,3}(?:\$?\d*:\$?[A-Z]{1,3}\$?(\d*)|\$?(\d+))(?![\w(!])/g;
/** A column of an Excel table, other than the cell in the formula's own row. */
const TABLE_COLUMN = /\w\[(?!\[#This Row\])/;
/** A row of sheets, as in `Jan:Dec!B2`, which names only its ends. */
const SHEET_RANGE = /:[^:!(),+*/]+!/;
const ROW_NUMBERS = /(?<![\w$])\$?[A-Z]{1,3}(\$?\d+(?![\w(])|(?=:))/g;

/** Whether a formula reads by a name, which could stand for any cells. */
type ByName = (formula: string) => boolean;

function readsChange(workbook: Workbook, changed: SheetEntry, first: number, byName: ByName): boolean {
  const words = changed.name.match(/[\p{L}\d]+/gu) ?? [];
  const fromAfar = (formula: string): boolean =>
    SHEET_RANGE.test(formula) || (formula.includes('!') && words.every((word) => formula.includes(word)));
  const fromAbove = (formula: string): boolean =>
    formula.matchAll(OWN_CELLS).some(([, end, row]) => Number(row ?? (end || Infinity)) >= first);
  return workbook.sheets.some(({ path }) =>
    textOf(workbook.parts, path)
      .matchAll(FORMULA)
      .some(
        ([, formula = '']) => byName(formula) || fromAfar(formula) || (path === changed.path && fromAbove(formula)),
      ),
  );
}

/** A row whose formulas read only that row keeps its values, since nothing else can reach them. */
function withoutValues(xml: string, byName: ByName): string {
  // Of the cells that share a formula, only the first spells it out.
  const shared = new Map<string, boolean>();
  return xml.replace(ROW, (row, number: string) => {
    const isLocal = (formula: string): boolean =>
      !formula.includes('!') && !byName(formula) && formula.matchAll(ROW_NUMBERS).every(([, at]) => at === number);
    const local = [...row.matchAll(FORMULA_AND_VALUE)].map(([, , attributes = '', formula = '']) => {
      const group = /\bsi="(\d+)"/.exec(attributes)?.[1];
      return group === undefined ? isLocal(formula) : shared.getOrInsertComputed(group, () => isLocal(formula));
    });
    return local.every(Boolean) ? row : row.replace(FORMULA_AND_VALUE, '$1');
  });
}

/**
 * If a formula may read `changed` from row `first` down, drops the saved values that could depend on it. Excel can be
 * told to calculate everything on opening, but LibreOffice would go on showing the old sum.
 */
export function dropStaleValues(workbook: Workbook, changed: SheetEntry, first: number): void {
  const { parts, sheets } = workbook;
  const names = tagsOf(textOf(parts, workbook.path), 'definedName').map(({ name = '' }) => name);
  const byName: ByName = (formula) =>
    TABLE_COLUMN.test(formula) || /INDIRECT|OFFSET/.test(formula) || names.some((name) => formula.includes(name));
  if (!readsChange(workbook, changed, first, byName)) return;
  for (const { path } of sheets) parts.set(path, Buffer.from(withoutValues(textOf(parts, path), byName)));
}
