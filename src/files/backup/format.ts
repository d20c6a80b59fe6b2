/**
 * A backup is a copy of the record, which is a SQLite file, with two more tables for the rest of the home.
 * Undo tells files apart by times to the microsecond, which common archive formats do not keep.
 */
export const TABLES = `
  CREATE TABLE backup_entries (
    id INTEGER PRIMARY KEY, path BLOB NOT NULL, type TEXT NOT NULL, mode INTEGER NOT NULL,
    modified_us INTEGER NOT NULL, target BLOB, sha256 TEXT
  );
  CREATE TABLE backup_chunks (id INTEGER PRIMARY KEY, entry INTEGER NOT NULL, bytes BLOB NOT NULL);
  CREATE INDEX backup_chunks_by_entry ON backup_chunks (entry);`;

export interface EntryRow {
  id: number;
  /** Relative to the home. */
  path: Uint8Array;
  type: 'file' | 'folder' | 'link';
  mode: number;
  modified_us: number;
  target: Uint8Array | null;
  sha256: string | null;
}

/** Only what is named here goes into a backup, so temporary plaintext never does. */
const CONTENT = ['config.json', 'config.schema.json', 'scripts', 'skills', 'kept', 'snapshots'];

export const isContent = (name: string): boolean => CONTENT.includes(name);
export const isSealed = (name: string): boolean => /^(device\.key|(\w+\.)?secrets\.json)$/.test(name);
