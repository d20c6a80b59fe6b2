export const MAX_COLUMNS = 16_384;
export const MAX_ROWS = 1_048_576;

export function columnName(position: number): string {
  return (position >= 26 ? columnName(Math.floor(position / 26) - 1) : '') + String.fromCharCode(65 + (position % 26));
}

/** The position of a reference such as `B7`, from 0. */
export function columnOf(reference: string): number {
  let number = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) number = number * 26 + (reference.charCodeAt(at) % 32);
  return number - 1;
}
