import { sep } from 'node:path';

/** Whether `path` is `folder` or lies below it. Both are absolute. */
export function isWithin(path: string, folder: string): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || folder.endsWith(sep) || path[folder.length] === sep)
  );
}

export function isInWork(path: string, folders: readonly string[]): boolean {
  return folders.some((folder) => isWithin(path, folder));
}

/** Relative where it is below the first work folder. */
export function showPath(path: string, [first]: readonly string[]): string {
  if (first === undefined || path === first || !isWithin(path, first)) return path;
  return path.slice(first.endsWith(sep) ? first.length : first.length + 1);
}
