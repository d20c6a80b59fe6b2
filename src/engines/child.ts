import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import type { Environment } from '../store/store.ts';

/** What a program needs to start and to find its way out of a company's network. No key is among them. */
const PASSED =
  /^(PATH|LANG|LC_\w+|TZ|USER|LOGNAME|SYSTEMROOT|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i;

export function passedVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => PASSED.test(name)));
}

export interface Child {
  process: ChildProcessByStdio<Writable, Readable, null>;
  exited: Promise<void>;
  /** Closes its input, gives it `graceMs` to finish, and then ends it with all that it started. */
  end(graceMs: number): Promise<void>;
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
  const exited = new Promise<void>((resolve) => child.on('exit', () => resolve()).on('error', () => resolve()));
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
      if (inGroup) kill();
    },
  };
}
