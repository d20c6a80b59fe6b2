import type { Change } from '../protocol/change.ts';
import { codeOf, messageOf, Problem } from '../protocol/problem.ts';
import { counted, folded } from '../protocol/text.ts';
import type { UndoConflict } from '../protocol/undo.ts';
import type { LedgerEntry } from '../store/ledger.ts';
import { sideOf } from './file-reverters.ts';
import { onlyCopies } from './only-copy.ts';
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
export function stepper({ head, undone, show, absent }: Subject, force = false): Stepper {
  /** By folded keys, since on some disks two spellings are one file. */
  const left = touched<Hindrance>();
  const leftOn = (keys: string[]): Hindrance | undefined => left.meets(keys.map(folded));
  const copies = force ? undefined : onlyCopies(sideOf(head.direction), undone);

  function lacksFolder(change: Change): Hindrance | undefined {
    const folder = force ? undefined : absent(change);
    if (folder === undefined) return undefined;
    return { reason: `${folder} is not there. Is its disk plugged in?`, forceable: true };
  }

  async function attempt(entry: LedgerEntry, change: Change, position: number, tryStep: TryStep): ReturnType<TryStep> {
    const reason = copies?.whyHeld(entry, change);
    return reason ? { reason, forceable: true } : tryStep(change, position);
  }

  function failed(error: unknown): Hindrance {
    if (!(error instanceof Problem) && codeOf(error) === undefined) throw error;
    return { reason: messageOf(error), forceable: false };
  }

  const take: Stepper['take'] = async (entry, tryStep) => {
    const steps = [...entry.changes.entries()];
    const found = new Map<string, Hindrance>();
    await copies?.lookAhead(entry, (path) => leftOn([path]) !== undefined);
    for (const [position, change] of head.direction === 'undo' ? steps.reverse() : steps) {
      const keys = keysOf(entry, change);
      const hindrance =
        leftOn(keys) ?? lacksFolder(change) ?? (await attempt(entry, change, position, tryStep).catch(failed));
      copies?.taken(change, keys, !hindrance);
      if (!hindrance) continue;
      left.add(keys.map(folded), hindrance);
      found.set(hindrance.reason, hindrance);
    }
    if (found.size === 0) return undefined;
    const reasons = [...found.keys()].slice(0, NAMED_PER_CALL).map(show);
    if (found.size > NAMED_PER_CALL) reasons.push(`So it is with ${counted(found.size - NAMED_PER_CALL, 'other')}.`);
    return { ...rowOf(entry), reason: reasons.join(' '), forceable: found.values().some(({ forceable }) => forceable) };
  };
  return { take, isBlocked: (entry) => entry.changes.every((change) => leftOn(keysOf(entry, change))) };
}
