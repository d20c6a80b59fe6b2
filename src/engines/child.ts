import { type ChildProcess, type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import type { Environment } from '../store/store.ts';

/** What a program needs to start and to find its way out of a company's network. No key is among them. */
const PASSED =
  /^(PATH|LANG|LC_\w+|TZ|USER|LOGNAME|SYSTEMROOT|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i;

/** After Whelk is killed, a program has this long to finish writing a renewed sign-in. */
const ORPHAN_GRACE_SECONDS = 2;

export function passedVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => PASSED.test(name)));
}

export interface Child {
  process: ChildProcessByStdio<Writable, Readable, null>;
  /** Resolves once it has ended, and what it started has been ended too. */
  exited: Promise<void>;
  /** Closes its input, gives it `graceMs` to finish, and then ends it with all that it started. */
  end(graceMs: number): Promise<void>;
}

const exitOf = (child: ChildProcess): Promise<void> =>
  new Promise((resolve) => child.on('exit', () => resolve()).on('error', () => resolve()));

/**
 * Claude Code carries on with its turn, at the person's cost, when Whelk is killed. So a shell waits on a pipe from
 * Whelk, and ends the group once that closes. Gives the function that calls the watch off.
 */
function watchOver(group: number): () => Promise<void> {
  const script = `read _; sleep ${ORPHAN_GRACE_SECONDS}; kill -KILL -${group}`;
  const watch = spawn('/bin/sh', ['-c', script], { env: {}, stdio: ['pipe', 'ignore', 'ignore'], detached: true });
  const exited = exitOf(watch);
  return () => {
    watch.kill('SIGKILL');
    return exited;
  };
}

/** Starts an engine's program. Its standard error may hold credentials, so it goes nowhere. */
export function startChild(command: string, args: readonly string[], cwd: string, env: Environment): Child {
  const inGroup = process.platform !== 'win32';
  const child = spawn(command, args, {
    cwd,
    env,
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: inGroup,
    windowsHide: true,
  });
  const callOff = inGroup && child.pid !== undefined ? watchOver(child.pid) : undefined;
  const exited = exitOf(child).then(() => {
    if (inGroup) kill();
    return callOff?.();
  });
  // A broken pipe shows as the program's exit.
  child.stdin.on('error', () => {});

  function kill(): void {
    try {
      if (child.pid !== undefined) process.kill(inGroup ? -child.pid : child.pid, 'SIGKILL');
    } catch {
      // Nothing of it is left.
    }
  }

  return {
    process: child,
    exited,
    async end(graceMs) {
      child.stdin.end();
      const timer = setTimeout(kill, graceMs);
      await exited;
      clearTimeout(timer);
    },
  };
}
