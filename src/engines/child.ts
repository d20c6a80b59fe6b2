import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { exitOf, HAS_GROUPS, signalGroup, watchOver } from '../sandbox/group.ts';
import type { Environment } from '../store/home.ts';

/** What a program needs to start and to find its way out of a company's network. No key is among them. */
const PASSED =
  /^(PATH|LANG|LC_\w+|TZ|USER|LOGNAME|SYSTEMROOT|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i;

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

/** Starts an engine's program. Its standard error may hold credentials, so it goes nowhere. */
export function startChild(command: string, args: readonly string[], cwd: string, env: Environment): Child {
  const child = spawn(command, args, {
    cwd,
    env,
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: HAS_GROUPS,
    windowsHide: true,
  });
  const kill = (): void => signalGroup(child, 'SIGKILL');
  // Claude Code carries on with its turn, at the person's cost, when Whelk is killed.
  const callOff = watchOver(child, { warn: false });
  const exited = exitOf(child).then(() => {
    kill();
    return callOff();
  });
  // A broken pipe shows as the program's exit.
  child.stdin.on('error', () => {});

  return {
    process: child,
    exited,
    async end(graceMs) {
      // Once its input is closed, a program may take its call as failed, and ask the model again.
      if (graceMs === 0) kill();
      child.stdin.end();
      const timer = setTimeout(kill, graceMs);
      await exited;
      clearTimeout(timer);
    },
  };
}
