import { extname } from 'node:path';
import { decodeText } from '../../files/text.ts';

const SIGNATURES: readonly [RegExp, string][] = [
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^\x89PNG\r\n/, 'image/png'],
  [/^GIF8[79]a/, 'image/gif'],
  [/^RIFF.{4}WEBP/s, 'image/webp'],
  [/^RIFF.{4}WAVE/s, 'audio/wav'],
  [/^RIFF.{4}AVI /s, 'video/x-msvideo'],
  [/^(II\*\0|MM\0\*)/, 'image/tiff'],
  [/^\0.{3}ftyp(hei[cxms]|hev[cx]|m[is]f1)/s, 'image/heic'],
  [/^\0.{3}ftypavi[fs]/s, 'image/avif'],
  [/^\0.{3}ftypM4A /s, 'audio/mp4'],
  [/^\0.{3}(ftypqt {2}|moov|mdat|wide|free)/s, 'video/quicktime'],
  [/^\0.{3}ftyp/s, 'video/mp4'],
  [/^%PDF-/, 'application/pdf'],
];

const OFFICE = 'application/vnd.openxmlformats-officedocument';
const BY_EXTENSION: Record<string, string> = {
  '.css': 'text/css',
  '.csv': 'text/csv',
  '.doc': 'application/msword',
  '.docx': `${OFFICE}.wordprocessingml.document`,
  '.eml': 'message/rfc822',
  '.gz': 'application/gzip',
  '.htm': 'text/html',
  '.html': 'text/html',
  '.ics': 'text/calendar',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.md': 'text/markdown',
  '.mp3': 'audio/mpeg',
  '.pptx': `${OFFICE}.presentationml.presentation`,
  '.svg': 'image/svg+xml',
  '.tsv': 'text/tab-separated-values',
  '.xls': 'application/vnd.ms-excel',
  '.xlsx': `${OFFICE}.spreadsheetml.sheet`,
  '.xml': 'application/xml',
  '.zip': 'application/zip',
};

/** By the file's first bytes where they tell, since a photo's extension often lies. */
export function mimeOf(name: string, head: Buffer): string {
  const start = head.toString('latin1', 0, 16);
  const extension = extname(name).toLowerCase();
  const signed = SIGNATURES.find(([signature]) => signature.test(start))?.[1];
  if (signed === 'image/tiff' && extension === '.dng') return 'image/x-adobe-dng';
  return (
    signed ?? BY_EXTENSION[extension] ?? (decodeText(head.subarray(0, 512)) ? 'text/plain' : 'application/octet-stream')
  );
}
