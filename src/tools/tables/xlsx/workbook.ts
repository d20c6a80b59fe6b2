import { posix } from 'node:path';
import { Problem } from '../../../protocol/problem.ts';
import { type Parts, unpack } from './archive.ts';
import { type Styles, stylesOf } from './styles.ts';
import { fromXml, scan, tagsOf } from './xml.ts';

export interface Relation {
  id: string;
  /** The last word of its type, such as `worksheet`. */
  type: string;
  path: string;
}

export interface SheetEntry {
  name: string;
  path: string;
  hidden: boolean;
}

export interface Workbook extends Styles {
  /** The file's name, for messages. */
  name: string;
  parts: Parts;
  /** Of the workbook's main part. */
  path: string;
  sheets: SheetEntry[];
  strings: string[];
  from1904: boolean;
}

export const textOf = (parts: Parts, path: string | undefined): string => parts.get(path ?? '')?.toString() ?? '';

export const relationsPath = (path: string): string =>
  posix.join(posix.dirname(path), '_rels', `${posix.basename(path)}.rels`);

export function relationsOf(parts: Parts, path: string): Relation[] {
  return tagsOf(textOf(parts, relationsPath(path)), 'Relationship').map(({ Id = '', Type = '', Target = '' }) => ({
    id: Id,
    type: posix.basename(Type),
    path: posix.resolve('/', posix.dirname(path), Target).slice(1),
  }));
}

function sharedStrings(xml: string): string[] {
  const strings: string[] = [];
  let [text, inText, inReading] = ['', false, false];
  scan(xml, {
    open(name) {
      // `rPh` holds the pronunciation of Japanese text, which is no part of it.
      if (name === 'rPh') inReading = true;
      inText = name === 't' && !inReading;
    },
    text(more) {
      if (inText) text += more;
    },
    close(name) {
      inText = false;
      if (name === 'rPh') inReading = false;
      if (name !== 'si') return;
      strings.push(fromXml(text));
      text = '';
    },
  });
  return strings;
}

export async function openWorkbook(name: string, bytes: Buffer): Promise<Workbook> {
  const parts = await unpack(name, bytes);
  const path = relationsOf(parts, '').find(({ type }) => type === 'officeDocument')?.path ?? '';
  const xml = path.endsWith('.xml') ? textOf(parts, path) : '';
  const relations = relationsOf(parts, path);
  const worksheets = new Map(relations.filter(({ type }) => type === 'worksheet').map((one) => [one.id, one.path]));
  const sheets = tagsOf(xml, 'sheet').flatMap((tag) => {
    const part = worksheets.get(Object.entries(tag).find(([key]) => key.endsWith(':id'))?.[1] ?? '');
    return part ? { name: fromXml(tag.name ?? ''), path: part, hidden: /hidden/i.test(tag.state ?? '') } : [];
  });
  if (sheets.length === 0) throw new Problem(`${name} is not an XLSX workbook. Save it as .xlsx or as CSV.`);
  const partOf = (wanted: string): string => textOf(parts, relations.find(({ type }) => type === wanted)?.path);
  return {
    name,
    parts,
    path,
    sheets,
    ...stylesOf(partOf('styles')),
    strings: sharedStrings(partOf('sharedStrings')),
    from1904: /^(1|true)$/.test(tagsOf(xml, 'workbookPr')[0]?.date1904 ?? ''),
  };
}

/** A spreadsheet does not tell sheet names apart by case. */
export function sheetNamed({ sheets }: Workbook, wanted: string): SheetEntry | undefined {
  return sheets.find(({ name }) => name.trim().toLowerCase() === wanted.trim().toLowerCase());
}
