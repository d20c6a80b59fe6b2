import { MAX_PARTS, partOf, type Source } from './source.ts';

export interface Box extends Source {
  type: string;
}

/** The boxes that HEIC, MOV and MP4 files are made of, on one level, without reading what is in them. */
export async function* boxesIn(source: Source | undefined, from = 0): AsyncGenerator<Box> {
  for (let at = from, parts = 0; source && at + 8 <= source.size && parts < MAX_PARTS; parts++) {
    const header = await source.read(at, 16);
    const short = header.readUInt32BE(0);
    const [size, skip] = short === 1 ? [Number(header.readBigUInt64BE(8)), 16] : [short || source.size - at, 8];
    if (size < skip) return;
    yield {
      type: header.toString('latin1', 4, 8),
      ...partOf(source, at + skip, Math.min(size, source.size - at) - skip),
    };
    at += size;
  }
}

export async function findBox(source: Source | undefined, type: string, from = 0): Promise<Box | undefined> {
  for await (const box of boxesIn(source, from)) if (box.type === type) return box;
  return undefined;
}
