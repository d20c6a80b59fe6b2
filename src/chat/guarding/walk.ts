import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Everything below a folder that is no folder itself. It follows no link, and passes over what it cannot open. */
export function* filesBelow(folder: string): Generator<string> {
  const waiting = [folder];
  for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
    for (const entry of entriesOf(next)) {
      if (entry.isDirectory()) waiting.push(join(next, entry.name));
      else yield join(next, entry.name);
    }
  }
}
