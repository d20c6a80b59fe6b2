import { Command, CommanderError } from 'commander';
import type { Whelk } from '../chat/whelk.ts';
import { codeOf, messageOf, Problem, UsageProblem } from '../protocol/problem.ts';
import type { Environment } from '../store/home.ts';
import { packageVersion } from '../store/package.ts';
import type { Act } from './command.ts';
import { COMMANDS } from './commands.ts';
import { type Door, EXIT } from './door.ts';
import { harmless, jsonLine } from './terminal-text.ts';

const DEFAULT_COMMAND = 'serve';
const ABOUT_WHELK = ['-h', '--help', '-V', '--version'];
/** After a command has ended, a library's stray handle may keep the process for this long. */
const EXIT_GRACE_MS = 2000;

type OpenWhelk = (env: Environment) => Promise<Whelk>;

function say(text: string): void {
  process.stderr.write(`${harmless(text)}\n`);
}

function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stop.abort());
  // A reader that has gone, as `head` does, must not crash a run half-way.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  return stop.signal;
}

function statusFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  const expected = error instanceof Problem || codeOf(error) !== undefined;
  say(expected ? messageOf(error) : `Whelk met an error of its own: ${messageOf(error)}`);
  if (process.env.WHELK_DEBUG && error instanceof Error) say(error.stack ?? '');
  return error instanceof UsageProblem ? EXIT.usage : EXIT.failed;
}

async function throughDoor(work: Parameters<Act>[0], open: OpenWhelk): Promise<number> {
  let whelk: Promise<Whelk> | undefined;
  const door: Door = {
    whelk() {
      whelk ??= open(door.env);
      return whelk;
    },
    env: { ...process.env },
    cwd: process.cwd(),
    signal: stopSignal(),
    interactive: process.stdin.isTTY === true && process.stderr.isTTY === true,
    print: (text) => void process.stdout.write(`${harmless(text)}\n`),
    printJson: (value) => void process.stdout.write(`${jsonLine(value)}\n`),
    say,
  };
  let reported: string | undefined;
  function report(error: unknown): number {
    // A full disk fails both the work and the closing.
    if (messageOf(error) === reported) return EXIT.failed;
    reported = messageOf(error);
    return statusFor(error);
  }
  const status = await work(door).catch(report);
  const closing = await whelk?.then(
    (opened) => opened.close().then(() => undefined, report),
    () => undefined,
  );
  process.stdout.write('', () => setTimeout(() => process.exit(), EXIT_GRACE_MS).unref());
  return status || closing || EXIT.done;
}

/** Runs one command, and gives its exit status. */
export async function runCli(given: readonly string[], open: OpenWhelk): Promise<number> {
  const first = given[0] ?? '-';
  const bare = first.startsWith('-') && !ABOUT_WHELK.includes(first);
  const args = bare ? [DEFAULT_COMMAND, ...given] : given;
  const asked = Object.entries(COMMANDS).filter(([name]) => name === args[0]);
  const program = new Command('whelk')
    .description('An assistant for bulk chores on your own computer.')
    .exitOverride()
    .configureOutput({ writeErr: (text) => void process.stderr.write(harmless(text)) });
  if (asked.length === 0) program.version(packageVersion());

  let status: number = EXIT.done;
  const act: Act = async (work) => {
    status = await throughDoor(work, open);
  };
  try {
    for (const [name, load] of asked.length > 0 ? asked : Object.entries(COMMANDS))
      (await load()).define(program.command(name), act);
    await program.parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    return statusFor(error);
  }
}
