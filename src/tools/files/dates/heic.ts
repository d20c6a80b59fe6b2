import { boxesIn, findBox } from './boxes.ts';
import { exifDate } from './exif.ts';
import { MAX_PARTS, partOf, type Source, wholeOf } from './source.ts';

/** A version byte and three of flags start most of these boxes. */
const VERSION_BYTES = 4;

async function exifItem(list: Source): Promise<number | undefined> {
  const countBytes = (await list.read(0, 1))[0] === 0 ? 2 : 4;
  for await (const box of boxesIn(list, VERSION_BYTES + countBytes)) {
    const info = await box.read(0, 14);
    const idBytes = info[0] === 2 ? 2 : 4;
    const typeAt = VERSION_BYTES + idBytes + 2;
    if (info.toString('latin1', typeAt, typeAt + 4) === 'Exif') return info.readUIntBE(VERSION_BYTES, idBytes);
  }
  return undefined;
}

/** Where an item starts: in the file, or with `inMeta` in the `idat` box. */
function locate(table: Buffer, wanted: number): { start: number; inMeta: boolean } | undefined {
  let at = 0;
  function take(bytes: number): number {
    let value = 0;
    for (const end = at + bytes; at < end; at++) value = value * 256 + table.readUInt8(at);
    return value;
  }
  const version = take(VERSION_BYTES) >>> 24;
  const sizes = take(2);
  const [offsetBytes, lengthBytes, baseBytes] = [sizes >> 12, (sizes >> 8) & 15, (sizes >> 4) & 15];
  const indexBytes = version > 0 ? sizes & 15 : 0;
  const idBytes = version < 2 ? 2 : 4;
  for (let left = Math.min(take(idBytes), MAX_PARTS); left > 0; left--) {
    const id = take(idBytes);
    const inMeta = version > 0 && (take(2) & 15) === 1;
    take(2);
    const base = take(baseBytes);
    const extents = take(2);
    if (id === wanted) {
      take(indexBytes);
      return { start: base + take(offsetBytes), inMeta };
    }
    at += extents * (indexBytes + offsetBytes + lengthBytes);
  }
  return undefined;
}

export async function heicDate(file: Source): Promise<string | undefined> {
  const meta = await findBox(file, 'meta');
  const list = await findBox(meta, 'iinf', VERSION_BYTES);
  const table = await findBox(meta, 'iloc', VERSION_BYTES);
  const id = list && (await exifItem(list));
  const place = table && id !== undefined ? locate(await wholeOf(table), id) : undefined;
  const holder = place?.inMeta ? await findBox(meta, 'idat', VERSION_BYTES) : file;
  if (!place || !holder) return undefined;
  const start = place.start + 4 + (await holder.read(place.start, 4)).readUInt32BE(0);
  return exifDate(partOf(holder, start, holder.size - start));
}
