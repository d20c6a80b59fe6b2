import { isFileChange } from '../files/changes.ts';
import { reasonOf } from '../files/obstacles.ts';
import { pacer } from '../files/pace.ts';
import type { Change } from '../protocol/change.ts';
import type { UndoPlan } from '../protocol/undo.ts';
import type { LedgerEntry } from '../store/ledger.ts';
import type { Store } from '../store/store.ts';
import { sideOf } from './file-reverters.ts';
import { previewFiles } from './preview.ts';
import type { FindReverter } from './reverter.ts';
import { type Hindrance, stepper, unknownKind } from './steps.ts';
import { rowOf, subjectOf, type UndoRequest } from './subject.ts';
import { keysOf, touched } from './touched.ts';

/** Asking a mail server about each step takes a round trip. Past this, conflicts show only when Undo runs. */
const ASKING_MS = 2000;

/** What `applyUndo` would do. Changes nothing. Throws a `Problem` if the subject is unknown or still running. */
export async function planUndo(store: Store, findReverter: FindReverter, request: UndoRequest): Promise<UndoPlan> {
  const subject = subjectOf(store, request);
  const preview = previewFiles(store, sideOf(request.direction), subject.show);
  const steps = stepper(subject);
  const seen = touched<true>();
  const askUntil = performance.now() + ASKING_MS;

  async function askReverter(entry: LedgerEntry, change: Change): Promise<Hindrance | undefined> {
    const reverter = await findReverter(change.kind);
    if (!reverter) return unknownKind(change);
    const keys = keysOf(entry, change);
    const canTell = !seen.meets(keys) && performance.now() < askUntil;
    seen.add(keys, true);
    const isOther = canTell && (await reverter.standing(change)) === 'other';
    return isOther ? { reason: 'It has changed since.', forceable: true } : undefined;
  }

  const plan: UndoPlan = { ...subject.head, rows: [], conflicts: [] };
  const pace = pacer();
  for (const entry of subject.entries) {
    let diff = '';
    const conflict = await steps.take(entry, async (change) => {
      await pace();
      if (!isFileChange(change)) return askReverter(entry, change);
      const ahead = await preview(change);
      if (ahead.obstacle) return { reason: reasonOf(ahead.obstacle), forceable: ahead.obstacle.forceable };
      diff += ahead.diff ?? '';
      return undefined;
    });
    if (conflict) plan.conflicts.push(conflict);
    else plan.rows.push({ ...rowOf(entry), ...(diff ? { diff } : {}) });
  }
  return plan;
}
