import { sep } from 'node:path';

export const withSlash = (folder: string): string => (folder.endsWith(sep) ? folder : folder + sep);

/** Whether `path` is `folder` or lies below it. Both are absolute. */
export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(withSlash(folder));

export const isInWork = (path: string, folders: readonly string[]): boolean =>
  folders.some((folder) => isWithin(path, folder));

/** Relative where it is in the first folder. */
export function showPath(path: string, [first]: readonly string[]): string {
  if (first === undefined || !isWithin(path, first)) return path;
  const below = path.slice(withSlash(first).length).replaceAll(sep, '/') || '.';
  return /^~(\/|$)/.test(below) ? `./${below}` : below;
}

/** Like `showPath`, for a sentence, in which "." would name nothing. */
export const namePath = (path: string, folders: readonly string[]): string =>
  path === folders[0] ? path : showPath(path, folders);
