import { isUtf8 } from 'node:buffer';
import { fromEscaped, STRAY_BYTE, toEscaped } from './escaped.ts';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'utf-32le' | 'utf-32be' | 'windows-1252';

export interface TextForm {
  encoding: Encoding;
  /** Whether the file starts with a byte-order mark, which is no part of its text. */
  marked: boolean;
}

/** Line ends are as the file has them. `encodeText(text, form)` gives the very bytes again. */
export interface Decoded extends TextForm {
  text: string;
}

const SNIFFED_BYTES = 8000;
const BYTES_PER_STRAY_ZERO = 20;
const MARKS: readonly [Encoding, Buffer][] = [
  ['utf-8', Buffer.of(0xef, 0xbb, 0xbf)],
  ['utf-32le', Buffer.of(0xff, 0xfe, 0, 0)],
  ['utf-32be', Buffer.of(0, 0, 0xfe, 0xff)],
  ['utf-16le', Buffer.of(0xff, 0xfe)],
  ['utf-16be', Buffer.of(0xfe, 0xff)],
];
/** Bytes 0x80 to 0x9f, where Windows-1252 differs from Latin-1. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

function fromUtf32(bytes: Buffer, little: boolean): string | undefined {
  if (bytes.length % 4) return undefined;
  let text = '';
  for (let at = 0; at < bytes.length; at += 4) {
    const point = little ? bytes.readUInt32LE(at) : bytes.readUInt32BE(at);
    if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) return undefined;
    text += String.fromCodePoint(point);
  }
  return text;
}

function decodeAs(bytes: Buffer, encoding: Encoding): string | undefined {
  switch (encoding) {
    case 'utf-8':
      return fromEscaped(bytes);
    case 'windows-1252':
      return bytes.toString('latin1').replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
    case 'utf-16le':
    case 'utf-16be':
      if (bytes.length % 2) return undefined;
      return (encoding === 'utf-16le' ? bytes : Buffer.from(bytes).swap16()).toString('utf16le');
    default:
      return fromUtf32(bytes, encoding === 'utf-32le');
  }
}

/** Without a mark, UTF-16 shows in Western text as a zero in every other byte. */
function unmarkedUtf16(head: Buffer): Encoding | undefined {
  const zeros = [0, 1].map((side) => head.filter((byte, at) => byte === 0 && at % 2 === side).length);
  const [even = 0, odd = 0] = zeros;
  if (Math.max(even, odd) < head.length / 4 || Math.min(even, odd) > head.length / 40) return undefined;
  const encoding = odd > even ? 'utf-16le' : 'utf-16be';
  return /(?![\t-\r])\p{Cc}/u.test(decodeAs(head, encoding) ?? '\0') ? undefined : encoding;
}

/** A crash or a careless program leaves the odd zero in a text file. Other files have many, and other controls too. */
function hasStrayZeros(head: Buffer): boolean {
  const text = head.toString('latin1');
  return (
    text.split('\0').length - 1 <= head.length / BYTES_PER_STRAY_ZERO && !/(?![\0\t-\r\x80-\x9f])\p{Cc}/u.test(text)
  );
}

function guessEncoding(bytes: Buffer): Encoding | undefined {
  const head = bytes.subarray(0, SNIFFED_BYTES);
  if (head.includes(0) && !hasStrayZeros(head)) return unmarkedUtf16(head);
  if (isUtf8(bytes)) return 'utf-8';
  // A few stray bytes do not make a UTF-8 file something else.
  const high = fromEscaped(bytes).replace(/\p{ASCII}+/gu, '');
  return high.replace(STRAY_BYTE, '').length * 2 > high.length ? 'utf-8' : 'windows-1252';
}

/** `undefined` if the bytes are not text. */
export function decodeText(bytes: Buffer): Decoded | undefined {
  const [byMark, mark] = MARKS.find(([, one]) => one.equals(bytes.subarray(0, one.length))) ?? [];
  const encoding = byMark ?? guessEncoding(bytes);
  const text = encoding && decodeAs(bytes.subarray(mark?.length ?? 0), encoding);
  return encoding === undefined || text === undefined ? undefined : { text, encoding, marked: mark !== undefined };
}

function toWindows1252(text: string): Buffer | undefined {
  let fits = true;
  const narrow = text.replace(/[\x80-\x9f\u0100-\uffff]/g, (character) => {
    const at = WINDOWS_1252.indexOf(character);
    fits &&= at >= 0;
    return String.fromCharCode(0x80 + at);
  });
  return fits ? Buffer.from(narrow, 'latin1') : undefined;
}

/** `undefined` if the encoding lacks one of the characters. */
export function encodeText(text: string, { encoding, marked }: TextForm): Buffer | undefined {
  const whole = marked ? `\ufeff${text}` : text;
  if (encoding === 'utf-8') return toEscaped(whole);
  if (encoding === 'windows-1252') return toWindows1252(whole);
  if (encoding === 'utf-16le') return Buffer.from(whole, 'utf16le');
  if (encoding === 'utf-16be') return Buffer.from(whole, 'utf16le').swap16();
  const points = Buffer.from(Uint32Array.from(whole, (character) => character.codePointAt(0) ?? 0).buffer);
  return encoding === 'utf-32le' ? points : points.swap32();
}
