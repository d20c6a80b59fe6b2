import { resolve } from 'node:path';
import { checkWorkFolders } from '../../chat/work-folders.ts';
import { Problem, UsageProblem } from '../../protocol/problem.ts';
import { cannotResume, whyNoResume } from '../../runs/resume.ts';
import { wordsOf } from '../../runs/saved.ts';
import type { RunRow } from '../../store/runs.ts';
import type { Store } from '../../store/store.ts';
import type { DefineCommand } from '../command.ts';
import { followRun } from '../follow-run.ts';
import { type BoundFlags, type ChatFlags, chatFor, withBoundFlags, withChatFlags } from '../options.ts';

function latestRun(store: Store, cwd: string, { workspace = ['.'], chat }: ChatFlags): RunRow {
  const [folder] = checkWorkFolders(store, [resolve(cwd, workspace[0] ?? '.')]);
  // Only the latest run: an older one that was left unfinished is not what a bare "resume" means.
  const [row] = store.runs.list({ ...(chat === undefined ? { folder } : { chat }), limit: 1 });
  if (!row) throw new Problem(`There is no run in ${chat === undefined ? folder : `chat ${chat}`} to resume.`);
  return row;
}

export const define: DefineCommand = (command, act) => {
  command
    .description('carry on a run, in its own mode and folder')
    .argument('[run]', 'the id of the run (default: the latest in the work folder)');
  withChatFlags(withBoundFlags(command)).action((id: string | undefined, flags: ChatFlags & BoundFlags) =>
    act(async (door) => {
      const { store } = await door.whelk();
      const row = id === undefined ? latestRun(store, door.cwd, flags) : store.runs.get(id);
      const spec = row && store.runs.spec(row.state.run);
      if (!row || !spec) throw new UsageProblem(`There is no run ${id}. "whelk runs" lists them.`);
      const why = whyNoResume(store, row);
      if (why !== undefined) throw cannotResume(row.state.run, why);
      const chat = await chatFor(door, {
        json: flags.json,
        chat: row.chat,
        mode: flags.mode ?? spec.mode,
        workspace: spec.folders,
      });
      return followRun(door, chat, { json: flags.json, words: wordsOf(spec.args) }, (turn) =>
        turn.resume(row.state.run, flags),
      );
    }),
  );
};
