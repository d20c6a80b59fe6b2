import { Problem } from '../../protocol/problem.ts';
import { type Cell, isEmpty, type Row } from './table.ts';

const SAMPLED_ROWS = 200;
const MAX_TITLE_ROWS = 30;

export interface Layout {
  /** Each column's name, and its position in a row. */
  places: Map<string, number>;
  body: Row[];
}

interface Shape {
  number: number;
  filled: number;
  /** Up to its last filled cell. */
  width: number;
  /** It holds an amount or a date, as column names seldom do. */
  figures: boolean;
  /** It starts like "Account:". */
  labelled: boolean;
}

const isFigure = (cell: Cell): boolean => typeof cell !== 'string' || /^[-+(]?\d[\d.,:/T\s-]*\)?$/.test(cell);

function shapeOf({ number, cells }: Row): Shape {
  const filled = cells.filter((cell): cell is Cell => !isEmpty(cell));
  return {
    number,
    filled: filled.length,
    width: cells.findLastIndex((cell) => !isEmpty(cell)) + 1,
    figures: filled.some(isFigure),
    labelled: /:$/.test(String(filled[0])) && !/:$/.test(String(filled[1])),
  };
}

/** The most cells that two rows fill, so that one stray note does not count. */
function usualFill(shapes: Shape[]): number {
  const [most = 0, next = 0] = shapes.map(({ filled }) => filled).sort((a, b) => b - a);
  return next > 1 || shapes.length > 3 ? next : most;
}

/** Skips a title, an export's details and a row of group names. In doubt the earlier row wins, so that no data is lost. */
function findHeader(rows: Row[]): number {
  const shapes = rows.slice(0, SAMPLED_ROWS).map(shapeOf);
  const usual = usualFill(shapes);
  const couldName = (shape: Shape): boolean => shape.filled >= usual && !shape.figures && !shape.labelled;
  const named = shapes.slice(0, MAX_TITLE_ROWS).findIndex(couldName);

  function isAboveTable(shape: Shape, at: number): boolean {
    if (shape.filled === 1 && usual > 2) return true;
    if (shape.filled === 1 && usual === 2) return shape.width === 1;
    if (at >= named) return shape.filled * 2 < usual && shape.width < usual;
    const gapFollows = (shapes[named]?.number ?? 0) - shape.number > named - at;
    if (shape.filled >= usual) return shape.labelled || (shape.figures && gapFollows);
    const figuresBelow = shapes[named + 1]?.figures ?? false;
    return gapFollows || figuresBelow || shape.figures || shape.labelled || shape.filled * 2 <= usual;
  }
  const found = shapes.slice(0, MAX_TITLE_ROWS).findIndex((shape, at) => !isAboveTable(shape, at));
  return Math.max(found, 0);
}

function nameColumns(names: Row['cells'], body: Row[]): Map<string, number> {
  const used = new Set<number>();
  for (const cells of [names, ...body.map((row) => row.cells)]) {
    cells.forEach((cell, position) => {
      if (!isEmpty(cell)) used.add(position);
    });
  }
  const places = new Map<string, number>();
  const copies = new Map<string, number>();
  for (const position of [...used].sort((a, b) => a - b)) {
    const base = String(names[position] ?? '').trim() || `column ${position + 1}`;
    let name = base;
    while (places.has(name)) {
      copies.set(base, (copies.get(base) ?? 1) + 1);
      name = `${base} ${copies.get(base)}`;
    }
    places.set(name, position);
  }
  return places;
}

/** Tells the column names from the data. `header` is the number of their row, or 0 if there are none. */
export function layoutOf(name: string, rows: Row[], header?: number): Layout {
  if (header === 0 || rows.length === 0) return { places: nameColumns([], rows), body: rows };
  const at = header === undefined ? findHeader(rows) : rows.findIndex(({ number }) => number === header);
  const names = rows[at]?.cells;
  if (!names) throw new Problem(`Row ${header} of ${name} is empty, so it cannot be the header.`);
  // Joined exports repeat their header. In one column, the same word could well be data.
  const repeats = ({ cells }: Row): boolean =>
    names.length > 1 && cells.length === names.length && names.every((cell, position) => cell === cells[position]);
  const body = rows.slice(at + 1).filter((row) => !repeats(row));
  return { places: nameColumns(names, body), body };
}
