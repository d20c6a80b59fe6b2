import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { writeBackup } from '../../files/backup/write.ts';
import { UsageProblem } from '../../protocol/problem.ts';
import { sizeText } from '../../protocol/size.ts';
import { lockUndo } from '../../undo/under-way.ts';
import type { DefineCommand } from '../command.ts';
import { localTime } from '../run-status.ts';

export const define: DefineCommand = (command, act) => {
  command
    .description("write Whelk's home to one file")
    .argument('[file]', 'a new file, or a folder to put it in (default: the current folder)')
    .option('--secrets', 'also include the sealed keys and passwords')
    .action((given: string | undefined, { secrets = false }: { secrets?: boolean }) =>
      act(async (door) => {
        const { store } = await door.whelk();
        const place = resolve(door.cwd, given ?? '.');
        const name = `whelk-${localTime(new Date().toISOString()).replace(/[ :]/g, '-')}.backup`;
        const file = statSync(place, { throwIfNoEntry: false })?.isDirectory() ? join(place, name) : place;
        if (file.startsWith(join(store.home, '/'))) throw new UsageProblem("Put the backup outside Whelk's home.");
        const lock = await lockUndo(store);
        await writeBackup(store, file, { secrets, signal: door.signal }).finally(lock.release);
        door.print(file);
        const holds = secrets ? 'your keys and passwords too' : 'no keys or passwords';
        door.say(`${sizeText(statSync(file).size)}. It holds what Whelk has read, and ${holds}. Keep it private.`);
        return undefined;
      }),
    );
};
