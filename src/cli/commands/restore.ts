import { resolve } from 'node:path';
import { restoreBackup } from '../../files/backup/restore.ts';
import { homeOf } from '../../store/home.ts';
import type { DefineCommand } from '../command.ts';

export const define: DefineCommand = (command, act) => {
  command
    .description("make a backup Whelk's home")
    .argument('<file>', 'what "whelk backup" wrote')
    .option('--force', 'set aside the chats that the home holds')
    .action((file: string, { force = false }: { force?: boolean }) =>
      act(async (door) => {
        const aside = await restoreBackup(homeOf(door.env), resolve(door.cwd, file), { force });
        door.print(`Restored ${(await door.whelk()).store.home}.`);
        if (aside) door.say(`What was there before is in ${aside}.`);
      }),
    );
};
