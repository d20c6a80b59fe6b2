import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';

/** The text of every file below a folder, by path. A folder is `null`. */
export function contents(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [relative(folder, path), entry.isDirectory() ? null : readFileSync(path, 'latin1')];
  });
  return Object.fromEntries(entries) as Record<string, string | null>;
}

const name = (index: number) => `${String(index).padStart(4, '0')}.txt`;

/** Files named `<prefix>0000.txt` and so on, each holding its number. */
export function numbered(count: number, prefix = '') {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [prefix + name(index), String(index)]));
}

export const RENAME_ALL = `
  for (const { name } of await tools.LS({})) await tools.Move({ from: name, to: 'new-' + name }).catch(() => {});
  return 'renamed';`;
