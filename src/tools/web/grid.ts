import { type Element, isTag } from 'domhandler';
import type { Spend } from './budget.ts';

/** The largest span that HTML allows across. */
const MAX_COLSPAN = 1000;

const childrenOf = (element: Element, ...names: string[]): Element[] =>
  element.children.filter(isTag).filter(({ name }) => names.includes(name));

function spanOf(written: string | undefined, most: number): number {
  return Math.min(Math.max(Number.parseInt(written ?? '', 10) || 1, 1), most);
}

/** A table as rows of cells. A cell that spans several is repeated in each, so that columns line up. */
export function gridOf(table: Element, render: (cell: Element) => string, spend: Spend): string[][] {
  const rows = childrenOf(table, 'thead', 'tbody', 'tfoot').flatMap((group) => childrenOf(group, 'tr'));
  const grid: string[][] = rows.map(() => []);
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const cell of childrenOf(row, 'td', 'th')) {
      while (grid[top]?.[left] !== undefined) left++;
      const text = render(cell);
      const width = spanOf(cell.attribs.colspan, MAX_COLSPAN);
      for (const line of grid.slice(top, top + spanOf(cell.attribs.rowspan, rows.length))) {
        for (let across = left; across < left + width; across++) line[across] = spend(text);
      }
      left += width;
    }
  }
  return grid.filter((line) => line.length > 0).map((line) => Array.from(line, (cell) => cell ?? spend('')));
}
