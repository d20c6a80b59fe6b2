/** Bytes that are read only where they are needed. A read past the end comes back short. */
export interface Source {
  size: number;
  read(at: number, length: number): Promise<Buffer>;
}

/** No block of metadata is read past this, whatever a damaged file claims. */
export const BLOCK_BYTES: number = 1024 * 1024;
/** Nor are more segments, chunks or boxes than this looked at on one level. */
export const MAX_PARTS = 5000;

export function partOf(source: Source, start: number, size: number): Source {
  return { size, read: (at, length) => source.read(start + at, Math.max(0, Math.min(length, size - at))) };
}

export const sourceOf = (bytes: Buffer): Source => ({
  size: bytes.length,
  read: async (at, length) => bytes.subarray(at, at + length),
});

export const wholeOf = (source: Source): Promise<Buffer> => source.read(0, Math.min(source.size, BLOCK_BYTES));

/** The wall-clock time in a date as EXIF or ISO 8601 writes it. An unset clock's zeros or blanks are no date. */
export function localTime(text: string | undefined): string | undefined {
  const parts = /^\s*(\d{4})[:/-](\d\d)[:/-](\d\d)[ T](\d\d):(\d\d)(?::(\d\d))?/.exec(text ?? '');
  if (!parts) return undefined;
  const [, year, month, day, hour, minute, second = '00'] = parts;
  const time = `${year}-${month}-${day}T${hour}:${minute}:${second}`;
  return year !== '0000' && new Date(`${time}Z`).toJSON()?.startsWith(time) ? time : undefined;
}

export function xmpDate(packet: Buffer): string | undefined {
  const text = packet.toString('latin1');
  const named = (name: string): string | undefined => new RegExp(`${name}(?:=["']|>)([^"'<]{1,40})`).exec(text)?.[1];
  return localTime(named('exif:DateTimeOriginal')) ?? localTime(named('photoshop:DateCreated'));
}
