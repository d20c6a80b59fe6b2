import { dirname } from 'node:path';
import { isFileChange, keptFolder, pathsOf } from '../files/changes.ts';
import { explained } from '../files/errors.ts';
import { syncFolder } from '../files/look.ts';
import { pacer } from '../files/pace.ts';
import { folded } from '../protocol/text.ts';
import type { UndoResult } from '../protocol/undo.ts';
import type { LedgerEntry, UndoState } from '../store/ledger.ts';
import type { Store } from '../store/store.ts';
import { textOf } from './outcome-text.ts';
import type { FindReverter } from './reverter.ts';
import { stepper, type TryStep, unknownKind } from './steps.ts';
import { type Subject, subjectOf, type UndoRequest } from './subject.ts';
import { keysOf, touched } from './touched.ts';
import { lockUndo, underWay } from './under-way.ts';

const CALLS_PER_SYNC = 500;
const STATES = {
  undo: { during: 'undoing', after: 'undone' },
  redo: { during: 'redoing', after: 'kept' },
} as const;

type Tally = Pick<UndoResult, 'changes' | 'conflicts' | 'stopped'>;

export interface ApplyRequest extends UndoRequest {
  /** Overrides conflicts, and keeps what that replaces. */
  force?: boolean;
  /** Ends it between two calls. */
  signal?: AbortSignal;
}

/**
 * Runs of entries that have nothing in common. After a crash, each step of such a batch can tell from
 * its own paths whether it was done, which a step in the middle of a swap could not.
 */
function* batchesOf(entries: LedgerEntry[]): Generator<LedgerEntry[]> {
  let batch: LedgerEntry[] = [];
  let keysSoFar = touched<true>();
  for (const entry of entries) {
    const keys = entry.changes.flatMap((change) => keysOf(entry, change)).map(folded);
    if (batch.length >= CALLS_PER_SYNC || keysSoFar.meets(keys)) {
      yield batch;
      [batch, keysSoFar] = [[], touched()];
    }
    batch.push(entry);
    keysSoFar.add(keys, true);
  }
  if (batch.length > 0) yield batch;
}

/** The record must never be ahead of the disk. */
function syncFolders(home: string, batch: LedgerEntry[]): void {
  const changes = batch.flatMap((entry) => entry.changes.filter(isFileChange));
  const folders = changes.flatMap((change) => [keptFolder(home, change.chat), ...pathsOf(change).map(dirname)]);
  try {
    for (const folder of new Set(folders)) syncFolder(folder);
  } catch (error) {
    throw explained(error, 'finish putting things back');
  }
}

async function turnAll(
  store: Store,
  findReverter: FindReverter,
  subject: Subject,
  request: ApplyRequest,
): Promise<Tally> {
  const { direction, force = false, signal } = request;
  const { during, after } = STATES[direction];
  const steps = stepper(subject, force);
  const pace = pacer();
  const outcome: Tally = { changes: 0, conflicts: [], stopped: false };

  async function turnEntry(entry: LedgerEntry): Promise<UndoState> {
    const isClaimed = store.ledger.isClaimed(entry.effect);
    let isBegun = false;
    const tryStep: TryStep = async (change, position) => {
      await pace();
      if (isClaimed) return { reason: 'Another run is changing the same thing just now.', forceable: false };
      const reverter = await findReverter(change.kind);
      if (!reverter) return unknownKind(change);
      const wasBegun = isBegun;
      // A step that throws may have got half-way.
      isBegun = true;
      const reverted = await reverter.revert(change, {
        direction,
        force,
        halfWay: entry.undo === 'undoing' || entry.undo === 'redoing',
        keep(amended) {
          entry.changes[position] = amended;
          store.ledger.setUndo(entry.call, during, entry.changes);
          return store.writer.synced();
        },
      });
      isBegun = wasBegun || reverted.done;
      if (!reverted.done) return { reason: reverted.conflict, forceable: !force && reverted.forceable !== false };
      entry.changes[position] = reverted.change ?? change;
      // A mail's new id cannot be worked out again after a crash.
      if (reverted.change && !isFileChange(change)) store.ledger.setUndo(entry.call, during, entry.changes);
      return undefined;
    };
    const conflict = await steps.take(entry, tryStep);
    if (conflict) outcome.conflicts.push(conflict);
    else outcome.changes++;
    if (!conflict) return after;
    return isBegun ? during : entry.undo;
  }

  for (const batch of batchesOf(subject.entries)) {
    // A blocked entry stays as it is. Marked as half-way, it would later be tried out of its turn.
    for (const entry of batch) if (!steps.isBlocked(entry)) store.ledger.setUndo(entry.call, during, entry.changes);
    await store.writer.synced();
    const states = new Map<LedgerEntry, UndoState>();
    for (const entry of batch) {
      outcome.stopped ||= signal?.aborted === true;
      if (!outcome.stopped) states.set(entry, await turnEntry(entry));
    }
    syncFolders(store.home, batch);
    for (const entry of batch) store.ledger.setUndo(entry.call, states.get(entry) ?? entry.undo, entry.changes);
    if (outcome.stopped) break;
  }
  return outcome;
}

/** Undoes or redoes a call, a run or a turn. Throws a `Problem` if the subject is unknown or still running. */
export async function applyUndo(store: Store, findReverter: FindReverter, request: ApplyRequest): Promise<UndoResult> {
  const lock = await lockUndo(store);
  try {
    const subject = subjectOf(store, request);
    underWay(store).set(request.subject, true);
    const outcome = { ...subject.head, ...(await turnAll(store, findReverter, subject, request)) };
    const result = { ...outcome, text: textOf(outcome) };
    const { chat, direction, changes, conflicts, text } = result;
    if (subject.entries.length > 0) {
      const event = { direction, subject: request.subject, changes, conflicts: conflicts.length, text };
      store.events.append(chat, { type: 'changes.reverted', ...event });
    }
    underWay(store).delete(request.subject);
    await store.writer.synced();
    return result;
  } finally {
    lock.release();
  }
}
