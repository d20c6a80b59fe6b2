import { deleteChat, freeSpace, spaceFreedBy } from '../../chat/upkeep/forget.ts';
import { Problem, UsageProblem } from '../../protocol/problem.ts';
import { sizeText } from '../../protocol/size.ts';
import type { DefineCommand } from '../command.ts';
import type { Door } from '../door.ts';
import { saysYes } from '../prompts.ts';

async function makeSure(door: Door, warning: string): Promise<void> {
  if (!door.interactive) throw new UsageProblem(`${warning} Add --yes to go ahead.`);
  if (!(await saysYes(door, `${warning} Go ahead?`))) throw new Problem('Nothing was deleted.');
}

export const define: DefineCommand = (command, act) => {
  command
    .description('delete a chat, or free the space that is held for Undo')
    .option('--chat <id>', 'delete this chat, with all that it read and its Undo')
    .option('--undo', 'give up Undo and Resume for everything so far')
    .option('--yes', 'do not ask')
    .action(({ chat, undo, yes }: { chat?: string; undo?: boolean; yes?: boolean }) =>
      act(async (door) => {
        if ((chat === undefined) === (undo === undefined)) throw new UsageProblem('Give either --chat <id> or --undo.');
        const whelk = await door.whelk();
        const what =
          chat === undefined ? 'Nothing that Whelk has done so far' : `Nothing that chat ${whelk.chat(chat).id} did`;
        if (!yes) await makeSure(door, `${what} can be undone or resumed after this.`);
        const { store } = whelk;
        const freed = await spaceFreedBy(store, () =>
          chat === undefined ? freeSpace(store) : deleteChat(store, chat),
        );
        door.print(`${chat === undefined ? '' : 'Deleted the chat. '}Freed ${sizeText(freed)}.`);
      }),
    );
};
