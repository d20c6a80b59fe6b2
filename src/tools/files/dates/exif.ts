import { localTime, type Source } from './source.ts';

const ENTRY_BYTES = 12;
const DATE_BYTES = 20;
const TAG = { exif: 0x8769, original: 0x9003, digitized: 0x9004 };

/** From a TIFF structure, which is a whole TIFF or raw file, or the EXIF block of any other. The date of the last edit is not used. */
export async function exifDate(tiff: Source): Promise<string | undefined> {
  const header = await tiff.read(0, 8);
  const little = header.toString('latin1', 0, 2) === 'II';
  const number = (bytes: Buffer, at: number, length: number): number =>
    little ? bytes.readUIntLE(at, length) : bytes.readUIntBE(at, length);

  /** Each tag's value, which for these tags is where to look next. */
  async function directory(at: number | undefined): Promise<Map<number, number>> {
    const tags = new Map<number, number>();
    if (at === undefined || at + 2 > tiff.size) return tags;
    const entries = await tiff.read(at + 2, number(await tiff.read(at, 2), 0, 2) * ENTRY_BYTES);
    for (let entry = 0; entry + ENTRY_BYTES <= entries.length; entry += ENTRY_BYTES) {
      tags.set(number(entries, entry, 2), number(entries, entry + 8, 4));
    }
    return tags;
  }

  const first = await directory(number(header, 4, 4));
  const exif = await directory(first.get(TAG.exif));
  for (const at of [exif.get(TAG.original), first.get(TAG.original), exif.get(TAG.digitized)]) {
    const date = at === undefined ? undefined : localTime((await tiff.read(at, DATE_BYTES)).toString('latin1'));
    if (date) return date;
  }
  return undefined;
}
