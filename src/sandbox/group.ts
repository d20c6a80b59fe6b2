import { type ChildProcess, spawn } from 'node:child_process';

/** Where this holds, a child that is spawned `detached` leads a group, which holds all that it starts. */
export const HAS_GROUPS: boolean = process.platform !== 'win32';

/** After Whelk is killed, a program has this long to finish what it is writing, such as a renewed sign-in. */
const ORPHAN_GRACE_SECONDS = 2;

export const exitOf = (child: ChildProcess): Promise<void> =>
  new Promise((resolve) => child.on('exit', () => resolve()).on('error', () => resolve()));

/** Signals a child and all that it started. */
export function signalGroup(child: ChildProcess | undefined, signal: NodeJS.Signals): void {
  try {
    if (HAS_GROUPS && child?.pid) process.kill(-child.pid, signal);
    else child?.kill(signal);
  } catch {
    // Nothing of it is left.
  }
}

/**
 * Ends a child's group when Whelk dies. A shell waits for Whelk's end of a pipe to close, which even `kill -9` brings
 * about. With `warn`, the group is first asked to end. Gives the function that calls the watch off.
 */
export function watchOver({ pid }: ChildProcess, { warn }: { warn: boolean }): () => Promise<void> {
  if (!HAS_GROUPS || pid === undefined) return async () => {};
  const send = (signal: string): string => `kill -s ${signal} -- -${pid}`;
  const script = `read _; ${send(warn ? 'TERM' : '0')} || exit; sleep ${ORPHAN_GRACE_SECONDS}; ${send('KILL')}`;
  const watch = spawn('/bin/sh', ['-c', script], { env: {}, stdio: ['pipe', 'ignore', 'ignore'], detached: true });
  const exited = exitOf(watch);
  return () => {
    watch.kill('SIGKILL');
    return exited;
  };
}
