import { isUtf8 } from 'node:buffer';

const SNIFFED_BYTES = 4096;
const MARKS: readonly [string, string][] = [
  ['efbbbf', 'utf-8'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
];
const IN_HEADER = /charset\s*=\s*["']?([\w.:-]+)/i;
const IN_MARKUP = /<(?:meta\s[^>]*?charset|\?xml\s[^>]*?encoding)\s*=\s*["']?\s*([\w.:-]+)/i;

function known(label: string | undefined): string | undefined {
  try {
    return label && new TextDecoder(label).encoding;
  } catch {
    return undefined;
  }
}

function declaredInside(body: Buffer): string | undefined {
  const head = body.toString('latin1', 0, SNIFFED_BYTES).replace(/<!--.*?-->/gs, '');
  const encoding = known(IN_MARKUP.exec(head)?.[1]);
  // A declaration that could be read as single bytes is not in UTF-16, whatever it says.
  return encoding?.startsWith('utf-16') ? 'utf-8' : encoding;
}

/** In a browser's order: the byte-order mark, the header, the page's own word, and then a guess. */
export function decodeBody(body: Buffer, contentType: string, isMarkup: boolean): string {
  const start = body.toString('hex', 0, 3);
  const encoding =
    MARKS.find(([mark]) => start.startsWith(mark))?.[1] ??
    known(IN_HEADER.exec(contentType)?.[1]) ??
    (isMarkup ? declaredInside(body) : undefined) ??
    (isUtf8(body) ? 'utf-8' : 'windows-1252');
  return new TextDecoder(encoding).decode(body);
}
