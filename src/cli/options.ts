import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Chat } from '../chat/chat.ts';
import { checkWorkFolders, whyTooWide } from '../chat/work-folders.ts';
import { MODES, type Mode } from '../protocol/effect.ts';
import { Problem, UsageProblem } from '../protocol/problem.ts';
import { DEFAULT_CALLS, DEFAULT_SECONDS, MOST_CALLS, MOST_SECONDS } from '../runs/request.ts';
import type { Door } from './door.ts';

export interface ChatFlags {
  workspace?: string[];
  mode?: Mode;
  chat?: string;
  json?: boolean;
}

export interface BoundFlags {
  seconds?: number;
  calls?: number;
  keepGoing?: boolean;
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function numberUpTo(most: number, { whole = true } = {}): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (value > 0 && value <= most && (!whole || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(
      whole ? `Give a whole number from 1 to ${most}.` : `Give a number above 0 and up to ${most}.`,
    );
  };
}

export function withChatFlags(command: Command): Command {
  return command
    .option('--workspace <folder>', 'a work folder, which may be repeated (default: the current folder)', repeated)
    .addOption(new Option('--mode <mode>', 'how much may happen without a question (default: ask)').choices(MODES))
    .option('--chat <id>', 'carry on this chat (default: a new chat)')
    .option('--json', "print the chat's events, one a line, and read answers from standard input");
}

export function withBoundFlags(command: Command): Command {
  return command
    .option(
      '--seconds <n>',
      `the bound on work time (a run starts with ${DEFAULT_SECONDS})`,
      numberUpTo(MOST_SECONDS, { whole: false }),
    )
    .option('--calls <n>', `the bound on calls (a run starts with ${DEFAULT_CALLS})`, numberUpTo(MOST_CALLS))
    .option('--keep-going', 'carry on past the time and calls bounds, for as long as the run gets further');
}

/** Whelk is easily started in the home folder by accident. A person is asked, and a program is warned. */
async function questionWidth(door: Door, warning: string, json: boolean): Promise<void> {
  const advice = 'A script can read and change nearly all of it. Choose a smaller one with --workspace.';
  if (!door.interactive || json) return door.say(`${warning} ${advice}`);
  const { confirm } = await import('@clack/prompts');
  const sure = await confirm({
    message: `${warning} Work there all the same?`,
    initialValue: false,
    output: process.stderr,
  });
  if (sure !== true) throw new UsageProblem('Nothing was done. Choose a work folder with --workspace.');
}

/** The chat that the flags name, with their mode and folders, or a new one. */
export async function chatFor(door: Door, flags: ChatFlags, title = ''): Promise<Chat> {
  const whelk = await door.whelk();
  const { store } = whelk;
  store.settings.refresh();
  const named = flags.workspace ?? (flags.chat === undefined ? ['.'] : undefined);
  const folders =
    named &&
    checkWorkFolders(
      store,
      named.map((folder) => resolve(door.cwd, folder)),
    );
  const warning = folders?.map((folder) => whyTooWide(store, folder)).find(Boolean);
  if (warning) await questionWidth(door, warning, flags.json === true);
  if (flags.chat === undefined) return whelk.newChat({ folders: folders ?? [], mode: flags.mode, title });

  const chat = whelk.chat(flags.chat);
  if (store.live.turnOf(chat.id))
    throw new Problem(`Chat ${chat.id} is busy. Wait for it, stop it, or use a new chat.`);
  store.chats.update(chat.id, { ...(folders ? { folders } : {}), ...(flags.mode ? { mode: flags.mode } : {}) });
  return chat;
}
