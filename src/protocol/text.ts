/** The first `max` UTF-16 units of `text`, or one fewer where the cut would split a character. */
export function cut(text: string, max: number): string {
  if (text.length <= max) return text;
  const last = text.charCodeAt(max - 1);
  return text.slice(0, last >= 0xd800 && last <= 0xdbff ? max - 1 : max);
}

/** Like `cut`, and ends in an ellipsis if anything is left out. */
export function shorten(text: string, max: number): string {
  return text.length <= max ? text : `${cut(text, max - 1)}…`;
}

/** Groups the digits of a whole number. `toLocaleString` would load locale data, which slows a cold start. */
export function figure(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** "1 file", "2,000 files". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${figure(count)} ${count === 1 ? one : many}`;
}

/** For comparing names: on some disks two spellings name one file, and people mean the same by both. */
export const folded = (text: string): string => text.normalize('NFC').toLowerCase();
