import { Problem } from '../protocol/problem.ts';
import type { Database } from './database.ts';
import type { Spool, Spooled } from './spool.ts';
import { troubleWith } from './trouble.ts';

/** How long spooled writes wait for their commit, and so how late others hear of them. */
const SPOOLED_MS = 20;

/**
 * Gathers writes into one commit for each turn of the event loop, so calls that run side by side share one sync.
 * A turn whose writes can all be spooled adds them to the spool, and their commit follows a little later.
 */
export interface Writer {
  /**
   * `write` runs again if its commit failed. `committed` runs once, after the commit that held.
   * With `spooled`, which `unspool` must know, the write may go to the spool instead, and into a later commit.
   */
  later(write: () => void, committed?: () => void, spooled?: Spooled): void;
  /** Commits what is waiting, and then `work`, in one transaction. */
  now<Result>(work: () => Result, options?: { sync?: boolean }): Result;
  flush(): void;
  /** Resolves when what is waiting would survive a power cut. */
  synced(): Promise<void>;
  /** Hears of a commit that failed with nobody waiting for it. */
  onFailure(listener: (problem: Problem) => void): () => void;
}

interface Waiting {
  write: () => void;
  committed: (() => void) | undefined;
}

export function createWriter(database: Database, spool: Spool): Writer {
  let waiting: Waiting[] = [];
  let sync: PromiseWithResolvers<void> | undefined;
  /** Of the writes since the last turn of the event loop. Unset once one of them needs a commit. */
  let toSpool: Spooled[] | undefined = [];
  let timer: NodeJS.Timeout | undefined;
  let scheduled = false;
  let committing = false;
  const failureListeners = new Set<(problem: Problem) => void>();

  function now<Result>(work: () => Result, options: { sync?: boolean } = {}): Result {
    if (committing) return work();
    const batch = waiting;
    // A commit that need not be synced leaves a waiting sync alone, so that more calls get to share it.
    const syncing = options.sync ? sync : undefined;
    waiting = [];
    toSpool = [];
    timer = void clearTimeout(timer);
    if (syncing) sync = undefined;
    let result: Result;
    committing = true;
    try {
      result = database.transaction(() => {
        for (const { write } of batch) write();
        return work();
      }, options);
    } catch (error) {
      waiting = batch.concat(waiting);
      toSpool = undefined;
      const problem = error instanceof Problem ? error : troubleWith(database.path, error);
      syncing?.reject(problem);
      throw problem;
    } finally {
      committing = false;
    }
    spool.clear();
    syncing?.resolve();
    for (const { committed } of batch) committed?.();
    return result;
  }

  function flush(): void {
    if (!committing && waiting.length > 0) now(() => {});
  }

  function commit(): void {
    try {
      if (sync) now(() => {}, { sync: true });
      else flush();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      for (const listener of failureListeners) listener(error);
    }
  }

  function schedule(): void {
    if (scheduled) return;
    scheduled = true;
    setImmediate(() => {
      scheduled = false;
      if (sync || !toSpool?.length || !spool.add(toSpool)) return commit();
      toSpool = [];
      timer ??= setTimeout(commit, SPOOLED_MS);
    });
  }

  return {
    now,
    flush,
    later(write, committed, spooled) {
      waiting.push({ write, committed });
      if (spooled) toSpool?.push(spooled);
      else toSpool = undefined;
      schedule();
    },
    synced() {
      sync ??= Promise.withResolvers();
      schedule();
      return sync.promise;
    },
    onFailure(listener) {
      failureListeners.add(listener);
      return () => failureListeners.delete(listener);
    },
  };
}
