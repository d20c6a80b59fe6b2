import { shorten } from '../../protocol/text.ts';
import type { DefineCommand } from '../command.ts';
import { numberUpTo } from '../flags.ts';
import { localTime, runJson, statusText } from '../run-status.ts';
import { table } from '../terminal-text.ts';
import { workFolders } from '../workspace.ts';

const LISTED_RUNS = 50;
const MAX_LISTED_RUNS = 1_000_000;
const TITLE_CHARS = 40;

export const define: DefineCommand = (command, act) => {
  command
    .description('list past runs, the latest first')
    .option('--workspace <folder>', 'only those in this work folder')
    .option('--chat <id>', 'only those of this chat')
    .option('--limit <n>', `how many (default: ${LISTED_RUNS}, or all with --json)`, numberUpTo(MAX_LISTED_RUNS))
    .option('--json', 'print one JSON line for each')
    .action((flags: { workspace?: string; chat?: string; limit?: number; json?: boolean }) =>
      act(async (door) => {
        const whelk = await door.whelk();
        const { store } = whelk;
        const folder = flags.workspace && (await workFolders(door, [flags.workspace]))[0];
        const limit = flags.limit ?? (flags.json ? undefined : LISTED_RUNS);
        const rows = store.runs.list({ folder, limit, chat: flags.chat && whelk.chat(flags.chat).id });
        if (flags.json) for (const row of rows) door.printJson(runJson(store, row));
        else if (rows.length === 0)
          door.say(folder || flags.chat ? 'There are no runs there.' : 'No runs yet. "whelk demo" makes one.');
        else {
          const cells = rows.map((row) => [
            row.state.run,
            localTime(row.started),
            statusText(store, row),
            String(row.state.changes),
            shorten(row.state.title, TITLE_CHARS),
            row.folder,
          ]);
          door.print(table([['Run', 'Started', 'Status', 'Changes', 'Title', 'Folder'], ...cells]));
          if (rows.length === limit) door.say(`These are the latest ${limit}. --limit shows more.`);
        }
      }),
    );
};
