import type { PathChange } from '../../files/changes.ts';
import { protectedPlaces } from '../../files/protected.ts';
import type { Reverter, Standing } from '../../undo/reverter.ts';
import type { CommandChange } from './requests.ts';
import type { Home } from './worker.ts';

/** The file changes of a command whose end Whelk did not see. */
export async function stepsOf(store: Home, change: CommandChange): Promise<PathChange[]> {
  const [{ awaitConclusion }, { concludedSteps }] = await Promise.all([
    import('./worker/abandoned.ts'),
    import('./worker/compare.ts'),
  ]);
  await awaitConclusion(store.home, change.snapshot, protectedPlaces(store));
  return concludedSteps(store.home, change);
}

/** A command's change set is nearly always replaced by file changes. This serves those that could not be, in time. */
export function commandReverter(store: Home): Reverter<CommandChange> {
  async function files(): Promise<Reverter> {
    const [reverter] = (await import('../../undo/file-reverters.ts')).fileReverters(store);
    return reverter as Reverter;
  }
  return {
    kind: 'command',
    resolve: (change) => stepsOf(store, change),
    async standing(change) {
      const standings = new Set<Standing>();
      for (const step of await stepsOf(store, change)) standings.add(await (await files()).standing(step));
      const [first = 'before'] = standings;
      return standings.size > 1 ? 'other' : first;
    },
    async revert(change, { direction, force }) {
      const steps = await stepsOf(store, change);
      const conflicts: string[] = [];
      for (const step of direction === 'undo' ? steps.toReversed() : steps) {
        const reverted = await (await files()).revert(step, { direction, force });
        if (!reverted.done) conflicts.push(reverted.conflict);
      }
      return conflicts.length > 0 ? { done: false, conflict: conflicts.join(' ') } : { done: true };
    },
  };
}
