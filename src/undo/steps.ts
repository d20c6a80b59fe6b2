import type { Change } from '../protocol/change.ts';
import { codeOf, messageOf, Problem } from '../protocol/problem.ts';
import { counted } from '../protocol/text.ts';
import type { UndoConflict } from '../protocol/undo.ts';
import type { LedgerEntry } from '../store/ledger.ts';
import { rowOf, type Subject } from './subject.ts';
import { keysOf, touched } from './touched.ts';

const NAMED_PER_CALL = 20;

export type Hindrance = Pick<UndoConflict, 'reason' | 'forceable'>;

/** Tries one step, which is at that position in its change set. */
export type TryStep = (change: Change, position: number) => Promise<Hindrance | undefined>;

export const unknownKind = ({ kind }: Change): Hindrance => ({
  reason: `This version of Whelk cannot put back a change of the kind ${kind}.`,
  forceable: false,
});

export interface Stepper {
  take(entry: LedgerEntry, tryStep: TryStep): Promise<UndoConflict | undefined>;
  /** Whether none of its steps will be tried, because of steps that were left. */
  isBlocked(entry: LedgerEntry): boolean;
}

/**
 * Takes each entry's steps in order, for a plan and for the real thing alike. Once a step is left, so is every
 * later one on the same thing: it would find that thing in a state that it does not expect.
 */
export function stepper({ head, show, absent }: Subject, force = false): Stepper {
  const left = touched<Hindrance>();

  function lacksFolder(change: Change): Hindrance | undefined {
    const folder = force ? undefined : absent(change);
    if (folder === undefined) return undefined;
    // Noted for the whole folder, so that a call of many steps names it once.
    const hindrance = { reason: `${folder} is not there. Is its disk plugged in?`, forceable: true };
    left.add([folder], hindrance);
    return hindrance;
  }

  function failed(error: unknown): Hindrance {
    if (!(error instanceof Problem) && codeOf(error) === undefined) throw error;
    return { reason: messageOf(error), forceable: false };
  }

  const take: Stepper['take'] = async (entry, tryStep) => {
    const steps = [...entry.changes.entries()];
    const found = new Set<Hindrance>();
    for (const [position, change] of head.direction === 'undo' ? steps.reverse() : steps) {
      const keys = keysOf(entry, change);
      const hindrance = left.meets(keys) ?? lacksFolder(change) ?? (await tryStep(change, position).catch(failed));
      if (!hindrance) continue;
      left.add(keys, hindrance);
      found.add(hindrance);
    }
    if (found.size === 0) return undefined;
    const reasons = [...found].slice(0, NAMED_PER_CALL).map(({ reason }) => show(reason));
    if (found.size > NAMED_PER_CALL) reasons.push(`So it is with ${counted(found.size - NAMED_PER_CALL, 'other')}.`);
    return { ...rowOf(entry), reason: reasons.join(' '), forceable: [...found].some(({ forceable }) => forceable) };
  };
  return { take, isBlocked: (entry) => entry.changes.every((change) => left.meets(keysOf(entry, change))) };
}
