import type { Database } from './database.ts';

const POLL_MS = 40;

/** Notices commits that other processes make to the same home. */
export interface Others {
  /** Watching keeps the process alive. */
  watch(listener: () => void): () => void;
  /** Tells the listeners now, if there is anything to tell. */
  check(): void;
}

export function watchOthers(database: Database): Others {
  const listeners = new Set<() => void>();
  const version = (): number | undefined => database.get<{ data_version: number }>('PRAGMA data_version')?.data_version;
  let seen = version();
  let timer: NodeJS.Timeout | undefined;

  function check(): void {
    const current = version();
    if (current === seen) return;
    seen = current;
    for (const listener of [...listeners]) listener();
  }

  return {
    check,
    watch(listener) {
      listeners.add(listener);
      timer ??= setInterval(check, POLL_MS);
      return () => {
        listeners.delete(listener);
        if (listeners.size > 0) return;
        clearInterval(timer);
        timer = undefined;
      };
    },
  };
}
