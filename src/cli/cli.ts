import { Command, CommanderError } from 'commander';
import { causeOf, codeOf, Problem } from '../protocol/problem.ts';
import { packageVersion } from '../store/package.ts';
import { checkArguments } from './check-arguments.ts';
import type { Act } from './command.ts';
import { COMMANDS } from './commands.ts';
import { EXIT } from './door.ts';
import { harmless } from './terminal-text.ts';
import { type OpenWhelk, report, throughDoor } from './through-door.ts';

const DEFAULT_COMMAND = 'serve';
const ABOUT_WHELK = ['-h', '--help', '-V', '--version'];
/** After a command has ended, a library's stray handle may keep the process for this long. */
const EXIT_GRACE_MS = 2000;

function withCommand(given: readonly string[]): readonly string[] {
  const [first = '-', second] = given;
  // Otherwise the whole help would stand in for the news that there is no such command.
  if (first === 'help' && second && /^\w/.test(second) && !Object.hasOwn(COMMANDS, second)) return [second];
  return first.startsWith('-') && !ABOUT_WHELK.includes(first) ? [DEFAULT_COMMAND, ...given] : given;
}

async function runCommand(given: readonly string[], open: OpenWhelk): Promise<number> {
  const args = withCommand(given);
  const asked = Object.entries(COMMANDS).filter(([name]) => name === args[0]);
  const program = new Command('whelk')
    .description('An assistant for bulk chores on your own computer.')
    .exitOverride()
    .hook('preAction', (_program, command) => checkArguments(command))
    .configureOutput({ writeErr: (text) => void process.stderr.write(harmless(text)) });
  if (asked.length === 0) program.version(packageVersion());

  let status: number = EXIT.done;
  const act: Act = async (work) => {
    status = await throughDoor(work, open);
  };
  try {
    for (const [name, load] of asked.length > 0 ? asked : Object.entries(COMMANDS))
      (await load()).define(program.command(name), act);
    for (const command of program.commands) if (command.commands.length > 0) command.allowExcessArguments();
    await program.parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
    return report(error);
  }
}

/** Keeps a failed write from ending a run half-way. What it gives waits for the output, and throws if any was lost. */
function guardOutput(): () => Promise<void> {
  let failure: unknown;
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error) => {
    // A reader that has gone, as `head` does, wants no more.
    if (codeOf(error) !== 'EPIPE') failure ??= error;
  });
  return async () => {
    await new Promise((done) => process.stdout.write('', () => setImmediate(done)));
    if (failure) throw new Problem(`Whelk could not write to standard output: ${causeOf(failure)}.`);
  };
}

/** Runs one command, and gives its exit status. */
export async function runCli(args: readonly string[], open: OpenWhelk): Promise<number> {
  const endOutput = guardOutput();
  const status = await runCommand(args, open);
  const output = await endOutput().catch(report);
  setTimeout(() => process.exit(), EXIT_GRACE_MS).unref();
  return status || output || EXIT.done;
}
