import { createHash } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { causeOf, Problem, UsageProblem } from '../../protocol/problem.ts';
import { RECORD } from '../../store/home.ts';
import { isLocked } from '../../store/lock.ts';
import { FORMAT_VERSION } from '../../store/schema.ts';
import { makeHome } from '../../store/store.ts';
import { erase, setModified } from '../copy.ts';
import { fromEscaped, raw } from '../escaped.ts';
import { type EntryRow, isContent, isSealed } from './format.ts';

function checkReadable(file: string): void {
  try {
    accessSync(file, constants.R_OK);
    if (!statSync(file).isFile()) throw new Error('it is not a file');
  } catch (error) {
    throw new UsageProblem(`Whelk cannot read ${file}: ${causeOf(error)}. Nothing was changed.`);
  }
}

function openBackup(file: string): DatabaseSync {
  let archive: DatabaseSync | undefined;
  let version: number;
  checkReadable(file);
  try {
    archive = new DatabaseSync(file, { readOnly: true });
    archive.prepare('SELECT 1 FROM backup_entries');
    version = Number(archive.prepare('PRAGMA user_version').get()?.user_version);
    if (archive.prepare('PRAGMA quick_check(1)').get()?.quick_check !== 'ok') throw new Error('damaged');
  } catch {
    archive?.close();
    throw new UsageProblem(`${file} is not a backup of Whelk, or is damaged. Nothing was changed.`);
  }
  if (version <= FORMAT_VERSION) return archive;
  archive.close();
  throw new Problem(`${file} was made by a newer Whelk. Update Whelk. Nothing was changed.`);
}

function unpackFile(archive: DatabaseSync, entry: EntryRow, path: string): void {
  const descriptor = openSync(raw(path), 'wx', 0o600);
  const digest = createHash('sha256');
  try {
    for (const { bytes } of archive
      .prepare('SELECT bytes FROM backup_chunks WHERE entry = ? ORDER BY id')
      .iterate(entry.id)) {
      digest.update(bytes as Uint8Array);
      writeFileSync(descriptor, bytes as Uint8Array);
    }
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
  if (digest.digest('hex') !== entry.sha256) throw new Error('a file in it is damaged');
}

function unpack(archive: DatabaseSync, folder: string): void {
  const entries = archive.prepare('SELECT * FROM backup_entries ORDER BY id').all() as unknown as EntryRow[];
  const pathOf = (entry: EntryRow): string => join(folder, fromEscaped(Buffer.from(entry.path)));
  // Each thing must sit in a folder that was made here, so no path and no link can lead elsewhere.
  const made = new Set([folder]);
  for (const entry of entries) {
    const path = pathOf(entry);
    if (!made.has(dirname(path))) throw new Error('it names a path outside the home');
    if (entry.type === 'file') unpackFile(archive, entry, path);
    else if (entry.type === 'link') symlinkSync(Buffer.from(entry.target ?? []), raw(path));
    else mkdirSync(raw(path), { mode: 0o700 });
    if (entry.type === 'folder') made.add(path);
  }
  for (const entry of entries.toReversed().filter(({ type }) => type !== 'link')) {
    setModified(pathOf(entry), entry.modified_us);
    chmodSync(raw(pathOf(entry)), entry.mode);
  }
}

function unpackRecord(archive: DatabaseSync, path: string): void {
  archive.prepare('VACUUM INTO ?').run(path);
  const record = new DatabaseSync(path);
  try {
    record.exec('DROP TABLE backup_chunks; DROP TABLE backup_entries; VACUUM');
  } finally {
    record.close();
  }
}

function checkIdle(home: string): void {
  const owners = existsSync(join(home, 'owners')) ? readdirSync(join(home, 'owners')) : [];
  if (
    [...owners.map((owner) => join('owners', owner)), 'app.lock', 'undo.lock'].some((lock) =>
      isLocked(join(home, lock)),
    )
  ) {
    throw new Problem(`Whelk is running on ${home}. Close it, and try again.`);
  }
}

/** A record that cannot be read counts as holding something. */
function holdsChats(home: string): boolean {
  if (!existsSync(join(home, RECORD))) return false;
  try {
    using record = new DatabaseSync(join(home, RECORD));
    return record.prepare('SELECT 1 FROM chats').get() !== undefined;
  } catch {
    return true;
  }
}

type Move = [from: string, to: string];

/** Makes all of the moves, or none. */
function moveAll([first, ...rest]: Move[]): void {
  if (!first) return;
  const [from, to] = first;
  renameSync(from, to);
  try {
    moveAll(rest);
  } catch (error) {
    renameSync(to, from);
    throw error;
  }
}

/** Puts a backup in place. Whatever it replaces moves to a folder in the home, whose path is given back. */
export async function restoreBackup(
  home: string,
  file: string,
  { force }: { force: boolean },
): Promise<string | undefined> {
  using archive = openBackup(file);
  makeHome(home);
  checkIdle(home);
  if (!force && holdsChats(home)) {
    throw new UsageProblem(
      `${home} holds chats already. With --force they are set aside, not deleted, and the backup takes their place.`,
    );
  }
  const staging = mkdtempSync(join(home, 'restoring-'));
  try {
    try {
      unpack(archive, staging);
      unpackRecord(archive, join(staging, RECORD));
    } catch (error) {
      throw new Problem(`${file} could not be restored: ${causeOf(error)}. Nothing was changed.`);
    }
    const arriving = readdirSync(staging).filter((name) => name === RECORD || isContent(name) || isSealed(name));
    const withSecrets = arriving.some(isSealed);
    const leaving = readdirSync(home).filter(
      (name) => name.startsWith(RECORD) || isContent(name) || (withSecrets && isSealed(name)),
    );
    const aside = leaving.length > 0 ? mkdtempSync(join(home, 'before-restore-')) : undefined;
    // The record comes last, so that it never names a kept copy that is not there yet.
    const inOrder = [...arriving.filter((other) => other !== RECORD), RECORD];
    moveAll([
      ...leaving.map((name): Move => [join(home, name), join(aside ?? home, name)]),
      ...inOrder.map((name): Move => [join(staging, name), join(home, name)]),
    ]);
    return aside;
  } finally {
    await erase(staging);
  }
}
