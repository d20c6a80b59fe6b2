import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Problem } from '../protocol/problem.ts';
import { newId } from './ids.ts';
import { isLocked, type Lock, tryLock } from './lock.ts';

const LOCK_WAIT_MS = 5000;
/** A younger lock file may belong to a process that is just about to lock it. */
const SWEEP_AFTER_MS = 60_000;

/** This process as the owner of runs, turns, questions and pending calls. */
export interface Owner {
  /** Takes the process's lock on first use, so no row ever names an owner that has not locked yet. */
  id(): string;
  isAlive(owner: string): boolean;
  /** Removes the lock files of dead processes. */
  sweep(): void;
  close(): void;
}

export function openOwner(home: string): Owner {
  const folder = join(home, 'owners');
  const id = newId('p');
  let lock: Lock | undefined;
  const isAlive = (owner: string): boolean => owner === id || isLocked(join(folder, owner));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return {
    isAlive,
    id() {
      lock ??= tryLock(join(folder, id), LOCK_WAIT_MS);
      if (!lock) throw new Problem(`Whelk cannot lock a file in ${folder}. Its home must be on a local disk.`);
      return id;
    },
    sweep() {
      for (const owner of readdirSync(folder)) {
        const made = statSync(join(folder, owner), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
        if (Date.now() - made > SWEEP_AFTER_MS && !isAlive(owner)) rmSync(join(folder, owner), { force: true });
      }
    },
    close() {
      lock?.release();
      rmSync(join(folder, id), { force: true });
    },
  };
}
