import { Command, CommanderError } from 'commander';
import { packageVersion } from '../store/package.ts';
import { checkArguments } from './check-arguments.ts';
import type { Act } from './command.ts';
import { COMMANDS } from './commands.ts';
import { EXIT } from './door.ts';
import { harmless } from './terminal-text.ts';
import { type OpenWhelk, report, throughDoor } from './through-door.ts';

const DEFAULT_COMMAND = 'serve';
const ABOUT_WHELK = ['-h', '--help', '-V', '--version'];

function withCommand(given: readonly string[]): readonly string[] {
  const [first = '-', second] = given;
  // Otherwise the whole help would stand in for the news that there is no such command.
  if (first === 'help' && second && /^\w/.test(second) && !Object.hasOwn(COMMANDS, second)) return [second];
  return first.startsWith('-') && !ABOUT_WHELK.includes(first) ? [DEFAULT_COMMAND, ...given] : given;
}

/** Runs one command, and gives its exit status. */
export async function runCli(given: readonly string[], open: OpenWhelk): Promise<number> {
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
