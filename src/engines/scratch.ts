import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Store } from '../store/store.ts';

/** A folder that an engine's program has for its home while it runs. */
export interface Scratch {
  path: string;
  /** Call it once the program has ended. */
  close(): Promise<void>;
}

/** Inside Whelk's home, where no tool can read. It holds plaintext, so it must stay out of any backup. */
export const scratchRoot = (store: Store): string => join(store.home, 'tmp', 'engines');

export function removeFolder(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 5 });
}

export function openScratch(store: Store): Scratch {
  mkdirSync(scratchRoot(store), { recursive: true, mode: 0o700 });
  const path = mkdtempSync(join(scratchRoot(store), `${store.owner.id()}-`));
  return { path, close: async () => removeFolder(path) };
}

/** Starts the name of the folder that holds a connection's unsealed sign-in. */
export const SIGN_IN_PREFIX = 'sign-in-';
