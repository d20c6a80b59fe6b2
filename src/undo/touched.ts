import { isFileChange, pathsOf } from '../files/changes.ts';
import { foldersAbove } from '../files/paths.ts';
import type { Change } from '../protocol/change.ts';
import type { LedgerEntry } from '../store/ledger.ts';

/** A set of paths or targets, each with a value. A look-up takes as long as a path is deep, whatever the set's size. */
export interface Touched<Value> {
  add(keys: readonly string[], value: Value): void;
  /** The value of one that is, holds, or is in one of these. */
  meets(keys: readonly string[]): Value | undefined;
}

export function touched<Value>(): Touched<Value> {
  const exact = new Map<string, Value>();
  const above = new Map<string, Value>();
  return {
    add(keys, value) {
      for (const key of keys) {
        exact.set(key, value);
        for (const folder of foldersAbove(key)) above.set(folder, value);
      }
    },
    meets(keys) {
      for (const key of exact.size > 0 ? keys : []) {
        const holder = foldersAbove(key).find((folder) => exact.has(folder));
        const value = exact.get(holder ?? key) ?? above.get(key);
        if (value !== undefined) return value;
      }
      return undefined;
    },
  };
}

/** What a step acts on. */
export function keysOf(entry: LedgerEntry, change: Change): string[] {
  return isFileChange(change)
    ? pathsOf(change)
    : [encodeURIComponent((entry.effect.target ?? entry.call).toWellFormed())];
}
