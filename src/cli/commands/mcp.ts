import { UsageProblem } from '../../protocol/problem.ts';
import { isOwnServer } from '../../tools/mcp/environment.ts';
import type { DefineCommand } from '../command.ts';
import type { Door } from '../door.ts';
import { type ChatFlags, withWorkFlags } from '../flags.ts';
import { questionText } from '../questions/question-text.ts';
import { questionWidth, TooWide, workFolders } from '../workspace.ts';

interface Flags extends Pick<ChatFlags, 'workspace' | 'mode'> {
  askInApp?: boolean;
}

/** Few clients show what a server says as it fails to start, so each script gets this as its answer instead. */
async function refusalFor(door: Door, folders: readonly string[], isNamed: boolean): Promise<string | undefined> {
  try {
    await questionWidth(door, folders, { isNamed, canAsk: false });
    return undefined;
  } catch (error) {
    if (!(error instanceof TooWide)) throw error;
    door.say(error.message);
    return `No script was run. Tell the person, who can change how "whelk mcp" is started: ${error.message}`;
  }
}

async function serveClient(door: Door, { workspace, mode, askInApp }: Flags): Promise<void> {
  const [whelk, { serveMcp }] = await Promise.all([door.whelk(), import('../../mcp/serve.ts')]);
  if (isOwnServer(door.env, whelk.store.home))
    throw new UsageProblem('Whelk cannot be one of its own MCP servers. Remove it from "mcpServers".');
  whelk.store.settings.refresh();
  const folders = await workFolders(door, workspace);
  const refusal = await refusalFor(door, folders, workspace !== undefined);
  if (door.interactive) door.say('Waiting for an MCP client on standard input. Press Ctrl-C to end.');
  const { stdin: input, stdout: output } = process;
  await serveMcp(whelk, { folders, mode, refusal, askInApp, questionText, input, output, signal: door.signal });
}

export const define: DefineCommand = (command, act) => {
  withWorkFlags(command)
    .description('serve Whelk to another assistant, as an MCP server on standard input and output')
    .option('--ask-in-app', "put questions in Whelk's app, for a client that declines them by itself")
    .action((flags: Flags) => act((door) => serveClient(door, flags)));
};
