import { isUtf8 } from 'node:buffer';
import sniff from 'html-encoding-sniffer';

/** More than a browser looks at first, since it would start again on meeting a later `<meta>`. */
const SNIFFED_BYTES = 4096;
const IN_HEADER = /charset\s*=\s*["']?([\w.:-]+)/i;

/** In a browser's order: the byte-order mark, the header, the page's own word, and then a guess. */
export function decodeBody(body: Buffer, contentType: string, isHtml: boolean): string {
  const guess = isUtf8(body) ? 'UTF-8' : 'windows-1252';
  const encoding = sniff(body, {
    ...(isHtml ? { maxPrescanBytes: SNIFFED_BYTES } : { xml: true }),
    transportLayerEncodingLabel: IN_HEADER.exec(contentType)?.[1],
    defaultEncoding: guess,
  });
  // The name that the standard gives to retired encodings, for which there is no decoder.
  return new TextDecoder(encoding === 'replacement' ? guess : encoding).decode(body);
}
