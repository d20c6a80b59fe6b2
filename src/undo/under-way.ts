import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { isFileChange } from '../files/changes.ts';
import { Problem } from '../protocol/problem.ts';
import { type Lock, tryLock } from '../store/lock.ts';
import type { Shelf } from '../store/shelves.ts';
import type { Store } from '../store/store.ts';

const WAIT_MS = 15_000;
const RETRY_MS = 25;

/** The subjects of an Undo or redo that has begun and not ended. */
export const underWay = (store: Store): Shelf<true> => store.shelf('undo-under-way');

const tryUndoLock = (store: Store): Lock | undefined => tryLock(join(store.home, 'undo.lock'));

/** One Undo at a time in a home, across processes. Whoever discards kept copies should hold it too. */
export async function lockUndo(store: Store): Promise<Lock> {
  for (let waited = 0; waited < WAIT_MS; waited += RETRY_MS) {
    const lock = tryUndoLock(store);
    if (lock) return lock;
    await setTimeout(RETRY_MS);
  }
  throw new Problem('Another Undo is under way. Try again when it has ended.');
}

/** Clears the temporary files of an Undo that a crash cut off. It is one look-up when there was none. */
export async function recoverUndo(store: Store): Promise<void> {
  const lock = underWay(store).entries().length > 0 ? tryUndoLock(store) : undefined;
  if (!lock) return;
  try {
    const [{ entriesOf }, { fileReverters }] = await Promise.all([
      import('./subject.ts'),
      import('./file-reverters.ts'),
    ]);
    const [reverter] = fileReverters(store);
    for (const [subject] of underWay(store).entries()) {
      const halfWay = entriesOf(store, subject).filter(({ undo }) => undo === 'undoing' || undo === 'redoing');
      for (const change of halfWay.flatMap(({ changes }) => changes).filter(isFileChange)) {
        // Where it cannot be done now, the next Undo starts with it.
        await reverter?.standing(change).catch(() => {});
      }
      underWay(store).delete(subject);
    }
  } finally {
    lock.release();
  }
}
