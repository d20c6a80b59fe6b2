// This folder brings in the shell parser, so load it with `await import()`.
import { parsedOnlyReads } from './only-reads.ts';
import { parseCommand } from './parse.ts';
import { seriousHarm } from './serious.ts';
import { type Targets, targetsOf, type Where } from './targets.ts';

/** What can be told of a command without running it. The sandbox, not this, is what confines it. */
export interface CommandReading extends Targets {
  parsed: boolean;
  onlyReads: boolean;
  /** A severe harm that could not be undone. It completes "This command …". */
  serious?: string;
  /** It sends output to a file. */
  redirectsOutput: boolean;
  /** Each program that it starts, with its arguments. */
  lines: string[];
}

/** True only where every part of the command is known to read and do nothing else. */
export function onlyReads(command: string): boolean {
  return parsedOnlyReads(parseCommand(command));
}

export function readCommand(command: string, where: Where): CommandReading {
  const parsed = parseCommand(command);
  return {
    ...targetsOf(parsed, where),
    parsed: parsed.whole,
    onlyReads: parsedOnlyReads(parsed),
    serious: seriousHarm(parsed),
    redirectsOutput: parsed.redirects.some(({ writes, target }) => writes && target.text !== '/dev/null'),
    lines: parsed.steps.map(({ name, args }) => [name, ...args].map(({ text }) => text).join(' ')),
  };
}
