import { readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { nearest } from '../../protocol/nearest.ts';
import { messageOf, UsageProblem } from '../../protocol/problem.ts';
import type { ScriptRequest } from '../../runs/request.ts';
import { requestFor, wordsOf } from '../../runs/saved.ts';
import { readHeader } from '../../store/script-header.ts';
import { openScripts } from '../../store/scripts.ts';
import { decodeTyped } from '../../store/typed.ts';
import type { DefineCommand } from '../command.ts';
import type { Door } from '../door.ts';
import { followRun } from '../follow-run.ts';
import { type BoundFlags, type ChatFlags, chatFor, repeated, withBoundFlags, withChatFlags } from '../options.ts';

/** Far past the bound on a script's length, which is checked later. This only keeps a wrong file out of memory. */
const FILE_BYTES = 1_000_000;

interface Flags extends ChatFlags, BoundFlags {
  arg?: string[];
  title?: string;
  rehearse?: boolean;
}

function parseArguments(pairs: readonly string[] = []): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const at = pair.indexOf('=');
      if (at < 1) throw new UsageProblem(`--arg takes name=value, not "${pair}".`);
      return [pair.slice(0, at), pair.slice(at + 1)];
    }),
  );
}

function readScriptFile(path: string): Buffer | undefined {
  try {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (!stat || stat.isDirectory()) return undefined;
    if (stat.size > FILE_BYTES) throw new Error('it is far longer than the 40,000 characters that a script may have');
    return readFileSync(path);
  } catch (error) {
    throw new UsageProblem(`${path} cannot be run: ${messageOf(error)}.`);
  }
}

/** A saved name wins over a file, so that nothing in a work folder can take the place of a saved script. */
async function requestOf(door: Door, source: string, args: Record<string, string>): Promise<ScriptRequest> {
  const scripts = openScripts((await door.whelk()).store.home);
  const saved = scripts.get(source);
  if (saved) return requestFor(saved, args);
  const bytes = source === '-' ? await buffer(process.stdin) : readScriptFile(resolve(door.cwd, source));
  if (!bytes) {
    const names = scripts.list().map(({ name }) => name);
    const meant = nearest(source, names);
    throw new UsageProblem(
      `There is no file or saved script named ${source}. ${meant ? `Did you mean ${meant}?` : `The saved ones are ${names.join(', ')}.`}`,
    );
  }
  const script = decodeTyped(bytes);
  const header = readHeader(script);
  const title = header.title || (source === '-' ? 'A script' : basename(source));
  return { ...requestFor({ ...header, title, script, name: source, shipped: false }, args), saved: undefined };
}

export const define: DefineCommand = (command, act) => {
  command
    .description('run a script with no model')
    .argument('<script>', 'a file, the name of a saved script, or - for standard input')
    .option('--arg <name=value>', 'an argument for the script, which may be repeated', repeated)
    .option('--title <title>', "the run's purpose")
    .option('--rehearse', 'show what the script would change, and ask once');
  withChatFlags(withBoundFlags(command)).action((source: string, flags: Flags) =>
    act(async (door) => {
      const found = await requestOf(door, source, parseArguments(flags.arg));
      const request: ScriptRequest = {
        ...found,
        ...{
          title: flags.title ?? found.title,
          seconds: flags.seconds ?? found.seconds,
          calls: flags.calls ?? found.calls,
        },
        ...{ rehearse: flags.rehearse, keepGoing: flags.keepGoing },
      };
      const chat = await chatFor(door, flags, request.title);
      return followRun(door, chat, { json: flags.json, words: wordsOf(request.args) }, (turn) =>
        turn.runScript(request),
      );
    }),
  );
};
