import { isAbsolute } from 'node:path';
import type { Whelk } from '../chat/whelk.ts';
import { messageOf, Problem, SystemProblem, UsageProblem } from '../protocol/problem.ts';
import { type Environment, homeOf } from '../store/home.ts';
import { inWords } from '../store/trouble.ts';
import type { Work } from './command.ts';
import { type Door, EXIT, Stopped } from './door.ts';
import { harmless, jsonLine } from './terminal-text.ts';

export type OpenWhelk = (env: Environment) => Promise<Whelk>;

function say(text: string): void {
  process.stderr.write(`${harmless(text)}\n`);
}

/** Says what went wrong in one message, and gives the exit status for it. */
export function report(error: unknown): number {
  say(error instanceof Problem ? error.message : `Whelk met an error of its own: ${messageOf(error)}`);
  if (process.env.WHELK_DEBUG && error instanceof Error) say((error.cause as Error)?.stack ?? error.stack ?? '');
  if (error instanceof Stopped) return EXIT.stopped;
  return error instanceof UsageProblem ? EXIT.usage : EXIT.failed;
}

function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stop.abort());
  return stop.signal;
}

/** A folder that has been deleted is known only to the shell. Most commands work without it. */
function currentFolder({ PWD = '' }: Environment): string {
  try {
    return process.cwd();
  } catch {
    if (isAbsolute(PWD)) return PWD;
    throw new UsageProblem('The current folder no longer exists. Change to another.');
  }
}

/** Does a command's work, closes what it opened, and gives the exit status. */
export async function throughDoor(work: Work, open: OpenWhelk): Promise<number> {
  const env = { ...process.env };
  let whelk: Promise<Whelk> | undefined;
  const door: Door = {
    whelk() {
      whelk ??= open(env);
      return whelk;
    },
    env,
    cwd: currentFolder(env),
    signal: stopSignal(),
    interactive: process.stdin.isTTY === true && process.stderr.isTTY === true,
    print: (text) => void process.stdout.write(`${harmless(text)}\n`),
    printJson: (value) => void process.stdout.write(`${jsonLine(value)}\n`),
    say,
  };
  let reported: string | undefined;
  function fail(thrown: unknown): number {
    const error = inWords(homeOf(env), thrown);
    // A full disk fails both the work and the closing.
    if (messageOf(error) === reported) return EXIT.failed;
    reported = messageOf(error);
    if (!door.signal.aborted || error instanceof SystemProblem) return report(error);
    return report(new Stopped(error instanceof Problem ? error.message : undefined));
  }
  const status = await work(door).catch(fail);
  const closing = await (await whelk?.catch(() => undefined))?.close().catch(fail);
  return status || closing || EXIT.done;
}
