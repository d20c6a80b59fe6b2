import { isDateFormat } from './dates.ts';
import { tagsOf } from './xml.ts';

export interface Styles {
  /** The format code of each cell style that shows a date or a time. */
  dateStyles: Map<string, string>;
  /** The same for styles that pad with zeros, such as `00000`: how many digits. */
  paddedStyles: Map<string, number>;
}

/** The built-in formats that show dates and times, by a code of the same kind. Those from 27 on are East Asian. */
function builtIn(id: number): string {
  if (id === 46) return '[h]:mm:ss';
  if ((id >= 18 && id <= 21) || [32, 33, 45, 47].includes(id)) return 'h:mm';
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? 'yyyy-mm-dd' : '';
}

export function stylesOf(xml: string): Styles {
  const custom = new Map(tagsOf(xml, 'numFmt', 'numFmts').map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  const codes = tagsOf(xml, 'xf', 'cellXfs').map(({ numFmtId }, at): [string, string] => [
    String(at),
    custom.get(numFmtId) ?? builtIn(Number(numFmtId)),
  ]);
  return {
    dateStyles: new Map(codes.filter(([, code]) => isDateFormat(code))),
    paddedStyles: new Map(codes.filter(([, code]) => /^0{2,20}$/.test(code)).map(([at, code]) => [at, code.length])),
  };
}
