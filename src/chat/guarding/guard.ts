import type { ProtectedPlaces } from '../../files/protected.ts';
import type { Asking, Verdict } from '../../gate/verdict.ts';
import type { Reply } from '../../protocol/question.ts';
import type { CheckedCall } from '../../runs/call.ts';
import type { ChatRow } from '../../store/chats.ts';
import type { Store } from '../../store/store.ts';
import type { Tally } from './tally.ts';

export interface TurnStart {
  store: Store;
  chat: string;
  options(): ChatRow;
  places: ProtectedPlaces;
  /** What the person typed, or the arguments that they gave a script. Never a script's text. */
  words: readonly string[];
  signal: AbortSignal;
  /** The counts to go on from. */
  tally: Tally;
}

/** Gathers the facts that rules need for one turn, and hands them to `authorizeTool`. */
export interface TurnGuard {
  /** Returns at once, unless a fact or a second look must be waited for. */
  judge(call: CheckedCall): Verdict | Promise<Verdict>;
  /** Remembers what the person's answer covers. A no that came from Stop is not passed on. */
  answered(call: CheckedCall, verdict: Asking, reply: Reply): void;
  /** Counts an allowed call. Resolves once whatever must outlast a crash in the call is stored. */
  started(call: CheckedCall): void | Promise<void>;
  /** Marks the chat, before anyone has the answer. `answer` is the error's message if the call failed. */
  finished(call: CheckedCall, result: { ok: boolean; answer: unknown }): void;
  /** Counts a changing call that a resumed run made before it was cut off. */
  recount(call: CheckedCall): void;
  /** For a rehearsal: starts from this one's counts and leaves them as they are. Its reads still mark the chat. */
  fork(): TurnGuard;
}
