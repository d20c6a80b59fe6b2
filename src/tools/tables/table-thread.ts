import { openThread } from '../thread.ts';
import type { Loaded, Reading } from './load.ts';
import type { Saving } from './save.ts';

const TABLE_LIMITS = { seconds: 120, memoryMb: 3000 };

/** `bytes` is what the file holds now. */
export type TableRequest =
  | { name: string; bytes: Uint8Array; reading: Reading }
  | { name: string; bytes: Uint8Array | undefined; saving: Saving };

/** `loadTable` and `saveTable`, run in `table.entry.ts`. */
export interface TableThread {
  load(name: string, bytes: Uint8Array, reading: Reading, signal: AbortSignal): Promise<Loaded>;
  save(name: string, bytes: Uint8Array | undefined, saving: Saving, signal: AbortSignal): Promise<Uint8Array>;
  close(): Promise<void>;
}

export function openTableThread(): TableThread {
  const { ask, close } = openThread<TableRequest, unknown>('table', TABLE_LIMITS);
  return {
    load: (name, bytes, reading, signal) => ask(name, { name, bytes, reading }, signal) as Promise<Loaded>,
    save: (name, bytes, saving, signal) => ask(name, { name, bytes, saving }, signal) as Promise<Uint8Array>,
    close,
  };
}
