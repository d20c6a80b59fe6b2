const DAY_MS = 86_400_000;
const LAST_SERIAL = 2_958_465;
const MAX_FORMAT_CHARS = 255;
const ISO = /^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d)?)?$/;

/** Without quoted text, escapes, colours and locales, whose letters say nothing about the value. */
const bare = (code: string): string => code.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general/gi, '');

export const isDateFormat = (code: string): boolean => code.length <= MAX_FORMAT_CHARS && /[ymdhs]/i.test(bare(code));

const epochOf = (from1904: boolean): number => (from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30));
const two = (count: number): string => String(Math.floor(count)).padStart(2, '0');

/** `2024-03-15`, `2024-03-15T09:30:00` or `09:30:00`. A workbook's times have no zone, so neither has the text. */
export function dateText(serial: number, code: string, from1904: boolean): string | number {
  if (serial < 0 || serial > LAST_SERIAL) return serial;
  const seconds = Math.round(serial * 86_400);
  if (/\[[hms]+\]/i.test(code) || (serial < 1 && /[hs]/i.test(bare(code)))) {
    return `${two(seconds / 3600)}:${two((seconds / 60) % 60)}:${two(seconds % 60)}`;
  }
  // Excel counts a 29 February 1900, which never was.
  const leap = !from1904 && serial < 60 ? DAY_MS : 0;
  const text = new Date(epochOf(from1904) + leap + seconds * 1000).toISOString().slice(0, 19);
  return text.replace('T00:00:00', '');
}

/** The number of a date as `dateText` writes it. */
export function dateSerial(text: string, from1904: boolean): number | undefined {
  if (!ISO.test(text)) return undefined;
  const time = Date.parse(text.includes('T') ? `${text}Z` : text);
  const serial = (time - epochOf(from1904)) / DAY_MS;
  return serial > 60 && new Date(time).toISOString().startsWith(text) ? serial : undefined;
}
