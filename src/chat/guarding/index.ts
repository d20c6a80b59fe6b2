import { protectedPlaces } from '../../files/protected.ts';
import { authorizeTool } from '../../gate/authorize.ts';
import type { ChatRow } from '../../store/chats.ts';
import { openGrants } from '../../store/grants.ts';
import type { Store } from '../../store/store.ts';
import type { ChatGuard, TurnGuard } from '../guard.ts';
import { openMarks } from './marks.ts';
import { openPermits } from './permits.ts';

export function openGuard({ store, chat, options }: { store: Store; chat: string; options: () => ChatRow }): ChatGuard {
  const places = protectedPlaces(store);
  const marks = openMarks(store, chat);
  return {
    beginTurn() {
      marks.load();
      const permits = openPermits(openGrants(store), options);
      const guard: TurnGuard = {
        judge: (call) =>
          authorizeTool(call, {
            ...{ mode: options().mode, folders: options().folders, places },
            toolsOff: store.settings.current().tools.off,
            inRun: call.run !== undefined,
            permitted: (permit) => permits.has(call, permit),
          }),
        answered(call, verdict, { answer }) {
          if (answer !== 'run' && answer !== 'always') return;
          for (const permit of verdict.permits ?? []) permits.give(call, permit, answer);
        },
        started() {},
        finished({ effect: { brings } }) {
          if (brings) for (const mark of brings.marks) marks.set(mark, brings.source);
        },
        recount() {},
        fork: () => guard,
      };
      return guard;
    },
  };
}
