import type { Database } from './database.ts';
import type { Writer } from './writer.ts';

/** Small JSON values by key. */
export interface Shelf<Value> {
  get(key: string): Value | undefined;
  /** Written with the next commit. */
  set(key: string, value: Value): void;
  delete(key: string): void;
  /** Sorted by key; with `prefix`, those whose key starts with it. */
  entries(prefix?: string): [key: string, value: Value][];
}

/** With a chat, the shelf is that chat's own and is deleted with it. */
export type OpenShelf = <Value>(name: string, chat?: string) => Shelf<Value>;

export function openShelves(database: Database, writer: Writer): OpenShelf {
  let unwritten = 0;
  function later(write: () => void): void {
    unwritten++;
    writer.later(write, () => unwritten--);
  }
  // A read must see earlier writes to a shelf, but forcing a commit for any other would undo their batching.
  const catchUp = (): void => void (unwritten > 0 && writer.flush());

  return <Value>(name: string, chat = ''): Shelf<Value> => ({
    get(key) {
      catchUp();
      const sql = 'SELECT value FROM shelves WHERE shelf = ? AND chat = ? AND key = ?';
      const row = database.get<{ value: string }>(sql, name, chat, key);
      return row && (JSON.parse(row.value) as Value);
    },
    set(key, value) {
      const json = JSON.stringify(value);
      later(() => database.run('INSERT OR REPLACE INTO shelves VALUES (?, ?, ?, ?)', name, chat, key, json));
    },
    delete(key) {
      later(() => database.run('DELETE FROM shelves WHERE shelf = ? AND chat = ? AND key = ?', name, chat, key));
    },
    entries(prefix = '') {
      catchUp();
      const sql = 'SELECT key, value FROM shelves WHERE shelf = ? AND chat = ? AND key >= ? AND key < ? ORDER BY key';
      return database
        .all<{ key: string; value: string }>(sql, name, chat, prefix, `${prefix}\u{10ffff}`)
        .map(({ key, value }) => [key, JSON.parse(value) as Value]);
    },
  });
}
