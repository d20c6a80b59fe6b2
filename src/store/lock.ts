import { DatabaseSync } from 'node:sqlite';
import { isBusy } from './database.ts';

export interface Lock {
  release(): void;
}

/**
 * Takes a lock that the operating system lets go of when the process dies, or gives `undefined` if it is held.
 * Node has no file locks of its own, so this borrows SQLite's.
 */
export function tryLock(path: string, waitMs = 0): Lock | undefined {
  const file = new DatabaseSync(path, { timeout: waitMs });
  try {
    file.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    file.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
  return { release: () => file.close() };
}

/** Only reads, so that two processes that both ask do not take each other for the holder. */
export function isLocked(path: string): boolean {
  let file: DatabaseSync;
  try {
    file = new DatabaseSync(path, { readOnly: true });
  } catch {
    return false;
  }
  try {
    file.exec('PRAGMA user_version');
    return false;
  } catch (error) {
    return isBusy(error);
  } finally {
    file.close();
  }
}
