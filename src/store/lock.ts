import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { isBusy, isDamaged, troubleWith } from './trouble.ts';

export interface Lock {
  release(): void;
}

/**
 * Takes a lock that the operating system lets go of when the process dies, or gives `undefined` if it is held.
 * Node has no file locks of its own, so this borrows SQLite's.
 */
export function tryLock(path: string, waitMs = 0): Lock | undefined {
  let file: DatabaseSync | undefined;
  try {
    file = new DatabaseSync(path, { timeout: waitMs });
    file.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return { release: () => file?.close() };
  } catch (error) {
    file?.close();
    if (isBusy(error)) return undefined;
    if (!isDamaged(error)) throw troubleWith(path, error);
  }
  // The file of a lock holds nothing, so nothing is lost.
  truncateSync(path);
  return tryLock(path, waitMs);
}

/** Held while the app is open on that home. */
export const appLockPath = (home: string): string => join(home, 'app.lock');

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
