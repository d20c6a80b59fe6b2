import { resolve } from 'node:path';
import { Option } from 'commander';
import { checkWorkFolders, whyTooWide } from '../../chat/work-folders.ts';
import { MODES } from '../../protocol/effect.ts';
import { UsageProblem } from '../../protocol/problem.ts';
import { isOwnServer } from '../../tools/mcp/environment.ts';
import type { DefineCommand } from '../command.ts';
import { EXIT } from '../door.ts';
import { type ChatFlags, repeated } from '../options.ts';
import { questionText } from '../question-text.ts';

export const define: DefineCommand = (command, act) => {
  command
    .description('serve Whelk to another assistant, as an MCP server on standard input and output')
    .option('--workspace <folder>', 'a work folder, which may be repeated (default: the current folder)', repeated)
    .addOption(new Option('--mode <mode>', 'how much may happen without a question (default: ask)').choices(MODES))
    .option('--ask-in-app', "put questions in Whelk's app, for a client that declines them by itself")
    .action(({ workspace = ['.'], mode, askInApp }: ChatFlags & { askInApp?: boolean }) =>
      act(async (door) => {
        const [whelk, { serveMcp }] = await Promise.all([door.whelk(), import('../../mcp/serve.ts')]);
        const { store } = whelk;
        if (isOwnServer(door.env, store.home)) {
          throw new UsageProblem('Whelk cannot be one of its own MCP servers. Remove it from "mcpServers".');
        }
        store.settings.refresh();
        const folders = checkWorkFolders(
          store,
          workspace.map((folder) => resolve(door.cwd, folder)),
        );
        const warning = folders.map((folder) => whyTooWide(store, folder)).find(Boolean);
        if (warning) door.say(`${warning} Choose a smaller one with --workspace.`);
        if (door.interactive) door.say('Waiting for an MCP client on standard input. Press Ctrl-C to end.');
        await serveMcp(whelk, {
          folders,
          mode,
          askInApp,
          questionText,
          signal: door.signal,
          input: process.stdin,
          output: process.stdout,
        });
        return EXIT.done;
      }),
    );
};
