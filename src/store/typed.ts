import { closeSync, openSync, readSync } from 'node:fs';
import { sizeText } from '../protocol/size.ts';

const CHUNK_BYTES = 64 * 1024;

/** The text of a file that a person saved from an editor: UTF-8, UTF-16 with its mark, or Windows-1252. */
export function decodeTyped(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

/** Reads a file that the person named. It may be a pipe or a device, whose size is not known beforehand. */
export function readTyped(path: string, mostBytes: number): string {
  const [file, chunks] = [openSync(path, 'r'), [] as Buffer[]];
  try {
    for (let bytes = 0; bytes <= mostBytes; ) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const read = readSync(file, chunk);
      if (read === 0) return decodeTyped(Buffer.concat(chunks));
      chunks.push(chunk.subarray(0, read));
      bytes += read;
    }
    throw new Error(`it is larger than ${sizeText(mostBytes)}`);
  } finally {
    closeSync(file);
  }
}
