import { buffer } from 'node:stream/consumers';
import { zipSync } from 'fflate';
import { type Entry, fromBufferPromise } from 'yauzl';
import { messageOf, Problem } from '../../../protocol/problem.ts';
import { figure } from '../../../protocol/text.ts';

const MAX_UNPACKED_MB = 200;
const MAX_PARTS = 10_000;

/** The parts of a workbook by path. */
export type Parts = Map<string, Buffer>;

export function damaged(name: string, error: unknown): Problem {
  if (error instanceof Problem) return error;
  return new Problem(`${name} is a damaged workbook: ${messageOf(error)}. Open it in a spreadsheet and save it again.`);
}

/** The sizes are added up first, and yauzl ends any part that grows past the size it declared. */
export async function unpack(name: string, bytes: Buffer): Promise<Parts> {
  const zip = await fromBufferPromise(bytes, { lazyEntries: true, validateEntrySizes: true });
  if (zip.entryCount > MAX_PARTS) throw new Problem(`${name} has more than the limit of ${figure(MAX_PARTS)} parts.`);
  const entries: Entry[] = await Array.fromAsync(zip.eachEntry());
  if (entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > MAX_UNPACKED_MB * 1e6) {
    throw new Problem(
      `${name} unpacks to more than the limit of ${MAX_UNPACKED_MB} MB. Save the sheet you need as CSV.`,
    );
  }
  const parts: Parts = new Map();
  for (const entry of entries) {
    if (!entry.fileName.endsWith('/')) parts.set(entry.fileName, await buffer(await zip.openReadStreamPromise(entry)));
  }
  return parts;
}

/** With a fixed time on its parts, so that the same table gives the same bytes. */
export function pack(parts: Iterable<[string, Uint8Array]>): Uint8Array {
  return zipSync(Object.fromEntries(parts), { level: 4, mtime: new Date(2000, 0, 1) });
}
