import { exifDate } from './exif.ts';
import { BLOCK_BYTES, MAX_PARTS, partOf, type Source, sourceOf, wholeOf, xmpDate } from './source.ts';

const EXIF_PREFIX = 'Exif\0\0';
const JPEG = { start: 0xff, metadata: 0xe1, imageData: 0xda };

/** Some writers put JPEG's prefix before the EXIF block of other formats too. */
async function blockDate(block: Source): Promise<string | undefined> {
  const prefixed = (await block.read(0, EXIF_PREFIX.length)).toString('latin1').startsWith('Exif');
  return exifDate(prefixed ? partOf(block, EXIF_PREFIX.length, block.size - EXIF_PREFIX.length) : block);
}

export async function jpegDate(file: Source): Promise<string | undefined> {
  let fromXmp: string | undefined;
  for (let at = 2, parts = 0; parts < MAX_PARTS; parts++) {
    const header = await file.read(at, 8);
    if (header.length < 8 || header[0] !== JPEG.start || header[1] === JPEG.imageData) break;
    if (header[1] === JPEG.start) {
      at += 1;
      continue;
    }
    const length = header.readUInt16BE(2);
    if (header[1] === JPEG.metadata) {
      const segment = partOf(file, at + 4, length - 2);
      const isExif = header.toString('latin1', 4) === 'Exif';
      const date = isExif ? await blockDate(segment) : undefined;
      if (date) return date;
      if (!isExif) fromXmp ??= xmpDate(await wholeOf(segment));
    }
    at += 2 + length;
  }
  return fromXmp;
}

/** ImageMagick and older tools keep the EXIF block as hexadecimal text, after three lines of heading. */
async function textChunkDate(type: string, chunk: Buffer): Promise<string | undefined> {
  const keyEnd = chunk.indexOf(0);
  const key = chunk.toString('latin1', 0, keyEnd);
  if (key === 'XML:com.adobe.xmp') return xmpDate(chunk);
  if (!/^Raw profile type (exif|APP1)$/.test(key)) return undefined;
  const { inflateSync } = await import('node:zlib');
  const text =
    type === 'zTXt'
      ? inflateSync(chunk.subarray(keyEnd + 2), { maxOutputLength: BLOCK_BYTES })
      : chunk.subarray(keyEnd + 1);
  return blockDate(sourceOf(Buffer.from(text.toString('latin1').split('\n').slice(3).join(''), 'hex')));
}

export async function pngDate(file: Source): Promise<string | undefined> {
  let fromText: string | undefined;
  for (let at = 8, parts = 0; at + 8 <= file.size && parts < MAX_PARTS; parts++) {
    const header = await file.read(at, 8);
    const type = header.toString('latin1', 4);
    const chunk = partOf(file, at + 8, header.readUInt32BE(0));
    const date = type === 'eXIf' ? await blockDate(chunk) : undefined;
    if (date) return date;
    if (/^[tzi][ET]Xt$/.test(type)) fromText ??= await textChunkDate(type, await wholeOf(chunk));
    at += 12 + chunk.size;
  }
  return fromText;
}

export async function webpDate(file: Source): Promise<string | undefined> {
  for (let at = 12, parts = 0; at + 8 <= file.size && parts < MAX_PARTS; parts++) {
    const header = await file.read(at, 8);
    const size = header.readUInt32LE(4);
    if (header.toString('latin1', 0, 4) === 'EXIF') return blockDate(partOf(file, at + 8, size));
    at += 8 + size + (size % 2);
  }
  return undefined;
}
