import { closeSync, fsyncSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { causeOf, codeOf, SystemProblem } from '../protocol/problem.ts';

/** Writes one of Whelk's own files, whole or not at all, for its user alone. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    const file = openSync(draft, 'w', 0o600);
    try {
      writeFileSync(file, content);
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new SystemProblem(`Whelk could not write ${path}: ${causeOf(error)}.`);
  }
}

export function readIfThere(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new SystemProblem(`Whelk cannot read ${path}: ${causeOf(error)}.`);
  }
}
