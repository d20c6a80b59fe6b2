import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { protectedPlaces } from '../files/protected.ts';
import { causeOf, UsageProblem } from '../protocol/problem.ts';
import type { Store } from '../store/store.ts';

function realFolder(folder: string): string {
  try {
    const real = realpathSync.native(folder);
    if (!statSync(real).isDirectory()) throw new Error('it is a file');
    accessSync(real, constants.R_OK | constants.X_OK);
    return real;
  } catch (error) {
    throw new UsageProblem(`${folder} cannot be the work folder: ${causeOf(error)}.`);
  }
}

/** The folders with their links resolved. Throws a `UsageProblem` for one that cannot be a work folder. */
export function checkWorkFolders(store: Store, folders: readonly string[], places = protectedPlaces(store)): string[] {
  if (folders.length === 0) throw new UsageProblem('A chat needs a work folder.');
  const checked = folders.map((folder) => {
    const real = realFolder(folder);
    const why = places.whyNoAccess(real);
    if (why !== undefined) throw new UsageProblem(`${folder} cannot be the work folder: ${why}.`);
    return real;
  });
  return [...new Set(checked)];
}

/** The person's home folder, and each folder above it. */
export function wideFolders({ userHome }: Store): string[] {
  const upFrom = (folder: string): string[] => [folder, ...(dirname(folder) === folder ? [] : upFrom(dirname(folder)))];
  return upFrom(existsSync(userHome) ? realpathSync.native(userHome) : userHome);
}

/** What to tell the person about a work folder that is far wider than a chore needs. */
export function whyTooWide(store: Store, folder: string): string | undefined {
  if (dirname(folder) === folder) return `The work folder is ${folder}, the whole disk.`;
  const above = wideFolders(store).indexOf(folder);
  if (above < 0) return undefined;
  return `The work folder is ${folder}, ${above > 0 ? 'which holds ' : ''}your whole home folder.`;
}
