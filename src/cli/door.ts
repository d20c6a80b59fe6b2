import { addAbortListener } from 'node:events';
import type { Whelk } from '../chat/whelk.ts';
import { Problem } from '../protocol/problem.ts';
import type { Environment } from '../store/home.ts';

export const EXIT = { done: 0, failed: 1, usage: 2, bound: 3, declined: 4, stopped: 130 } as const;

/** The person pressed Ctrl-C, or left a prompt with Escape. */
export class Stopped extends Problem {
  constructor(message = 'Stopped.') {
    super(message);
  }
}

/** What a command is handed. A `Problem` that it throws becomes one message and an exit status. */
export interface Door {
  /** Opens Whelk's home on first use. It is closed when the command returns. */
  whelk(): Promise<Whelk>;
  env: Environment;
  /** The folder that the person ran the command in. */
  cwd: string;
  /** Aborted by SIGINT and SIGTERM. */
  signal: AbortSignal;
  /** Whether a person is at standard input and standard error. */
  interactive: boolean;
  /** A line of results, to standard output. Control characters are made harmless. */
  print(text: string): void;
  /** One JSON line, to standard output. */
  printJson(value: unknown): void;
  /** Anything else, to standard error. Control characters are made harmless. */
  say(text: string): void;
}

/** For work that changes nothing, and so need not be waited for after Ctrl-C. */
export async function unlessStopped<Result>({ signal }: Door, work: Promise<Result>): Promise<Result> {
  const stopped = Promise.withResolvers<never>();
  using _listening = addAbortListener(signal, () => stopped.reject(new Stopped()));
  return await Promise.race([work, stopped.promise]);
}
