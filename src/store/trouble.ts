import { existsSync, statfsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { causeOf, isSystemError, messageOf, SystemProblem } from '../protocol/problem.ts';
import { KEPT, RECORD } from './home.ts';

const SQLITE = { busy: 5, readOnly: 8, io: 10, corrupt: 11, full: 13, cannotOpen: 14, notADatabase: 26 };
/** With less left, an error of SQLite's that names no cause is taken for a full disk. */
const FULL_BELOW_BYTES = 1024 * 1024;
const DAMAGED = 'it is damaged. It was left as it is. Run "whelk restore --force" on a backup, or move it away';

const resultCode = (error: unknown): number => ((error as { errcode?: number } | undefined)?.errcode ?? 0) & 0xff;

export const isBusy = (error: unknown): boolean => resultCode(error) === SQLITE.busy;
export const isDamaged = (error: unknown): boolean => [SQLITE.corrupt, SQLITE.notADatabase].includes(resultCode(error));

function hasNoRoom(folder: string): boolean {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize < FULL_BELOW_BYTES;
}

function causeAndFix(path: string, error: unknown): string {
  const [code, home] = [resultCode(error), dirname(path)];
  if (!existsSync(home)) return 'its folder is no longer there. Put that back, and start Whelk again';
  if (isDamaged(error)) return DAMAGED;
  if (code === SQLITE.full || ([SQLITE.io, SQLITE.cannotOpen].includes(code) && hasNoRoom(home)))
    return 'the disk is full. Free some space there. A run that was cut off can then be resumed or undone';
  if (code === SQLITE.readOnly || code === SQLITE.cannotOpen)
    return `it cannot be written. Check the permissions in ${home}`;
  return code === SQLITE.busy ? 'another process has kept it busy for too long. Try again' : causeOf(error);
}

/** For an error that came of using the SQLite file at `path`. */
export function troubleWith(path: string, error: unknown): SystemProblem {
  return new SystemProblem(`Whelk cannot use ${path}: ${causeAndFix(path, error)}.`, { cause: error });
}

/** SQLite takes an empty file for a new one. In a home that keeps copies for Undo, it is a record that was lost. */
export function checkNotEmptied(path: string): void {
  if (statSync(path, { throwIfNoEntry: false })?.size === 0 && existsSync(join(dirname(path), KEPT)))
    throw new SystemProblem(`Whelk cannot use ${path}: ${DAMAGED}.`);
}

/** For a door: an error that the computer caused, and that nothing has put into words yet, as a `SystemProblem`. */
export function inWords(home: string, error: unknown): unknown {
  if (Object.values(SQLITE).includes(resultCode(error))) return troubleWith(join(home, RECORD), error);
  if (!isSystemError(error)) return error;
  const { path } = error as { path?: string };
  return new SystemProblem(path ? `Whelk cannot use ${path}: ${causeOf(error)}.` : messageOf(error), { cause: error });
}
