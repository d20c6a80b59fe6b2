import { boxesIn, findBox } from './boxes.ts';
import { localTime, type Source, wholeOf } from './source.ts';

const SECONDS_FROM_1904_TO_1970 = 2_082_844_800;
const CREATION_KEY = 'com.apple.quicktime.creationdate';

/** The time that phones note with its zone, under a key that is listed in one box and given its value in another. */
async function keyedDate(meta: Source | undefined): Promise<string | undefined> {
  if (!meta) return undefined;
  // MP4 starts this box with four bytes of version, and QuickTime does not.
  const from = (await meta.read(0, 4)).readUInt32BE(0) === 0 ? 4 : 0;
  const keys: string[] = [];
  for await (const key of boxesIn(await findBox(meta, 'keys', from), 8)) keys.push((await key.read(0, 64)).toString());
  for await (const item of boxesIn(await findBox(meta, 'ilst', from))) {
    const key = keys[Buffer.from(item.type, 'latin1').readUInt32BE(0) - 1];
    if (key?.endsWith(CREATION_KEY) || item.type === '©day') {
      const date = localTime((await (await findBox(item, 'data'))?.read(8, 40))?.toString());
      if (date) return date;
    }
  }
  return undefined;
}

/** The header names no zone. Cameras put their own clock there, and most phones UTC; it is given as it stands. */
async function headerDate(header: Source | undefined): Promise<string | undefined> {
  if (!header) return undefined;
  const bytes = await wholeOf(header);
  const seconds =
    (bytes[0] === 1 ? Number(bytes.readBigUInt64BE(4)) : bytes.readUInt32BE(4)) - SECONDS_FROM_1904_TO_1970;
  return seconds > 0 ? localTime(new Date(seconds * 1000).toJSON()) : undefined;
}

export async function movieDate(file: Source): Promise<string | undefined> {
  const movie = await findBox(file, 'moov');
  const user = await findBox(movie, 'udta');
  return (
    (await keyedDate(await findBox(movie, 'meta'))) ??
    (await keyedDate(await findBox(user, 'meta'))) ??
    localTime((await (await findBox(user, '©day'))?.read(4, 40))?.toString()) ??
    headerDate(await findBox(movie, 'mvhd'))
  );
}
