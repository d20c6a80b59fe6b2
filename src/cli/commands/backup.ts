import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { writeBackup } from '../../files/backup/write.ts';
import { isWithin } from '../../files/within.ts';
import { UsageProblem } from '../../protocol/problem.ts';
import { sizeText } from '../../protocol/size.ts';
import { lockUndo } from '../../undo/under-way.ts';
import type { DefineCommand } from '../command.ts';
import type { Door } from '../door.ts';
import { localTime } from '../run-status.ts';

function fileFor({ cwd }: Door, home: string, given = './'): string {
  const place = resolve(cwd, given);
  const isFolder = /[/\\]$/.test(given) || statSync(place, { throwIfNoEntry: false })?.isDirectory();
  const name = `whelk-${localTime(new Date().toISOString()).replace(/[ :]/g, '-')}.backup`;
  const file = isFolder ? join(place, name) : place;
  const folder = dirname(file);
  if (!existsSync(folder)) throw new UsageProblem(`No backup was written, because there is no folder ${folder}.`);
  if (isWithin(realpathSync.native(folder), home)) throw new UsageProblem("Put the backup outside Whelk's home.");
  return file;
}

export const define: DefineCommand = (command, act) => {
  command
    .description("write Whelk's home to one file")
    .argument('[file]', 'a new file, or a folder to put it in (default: the current folder)')
    .option('--secrets', 'also include the sealed keys and passwords')
    .action((given: string | undefined, { secrets = false }: { secrets?: boolean }) =>
      act(async (door) => {
        const { store } = await door.whelk();
        const file = fileFor(door, store.home, given);
        const lock = await lockUndo(store);
        await writeBackup(store, file, { secrets, signal: door.signal }).finally(lock.release);
        door.print(file);
        const holds = secrets ? 'your keys and passwords too' : 'no keys or passwords';
        door.say(`${sizeText(statSync(file).size)}. It holds what Whelk has read, and ${holds}. Keep it private.`);
      }),
    );
};
