import type { Asking, Verdict } from '../gate/verdict.ts';
import type { Effect } from '../protocol/effect.ts';
import type { Reply } from '../protocol/question.ts';
import type { Tally } from './guarding/tally.ts';

/** A call whose input has been checked. */
export interface GuardedCall {
  call: string;
  tool: string;
  input: unknown;
  effect: Effect;
  /** `saved` is the digest of the script's text, if it is a saved script. */
  run?: { id: string; saved?: string };
}

interface TurnStart {
  turn: string;
  /** What the person typed, or the arguments that they gave a script. Never a script's text. */
  words: readonly string[];
  signal: AbortSignal;
  /** The counts to go on from. */
  tally?: Tally;
}

/** Gathers the facts that rules need for one turn, and hands them to `authorizeTool`. */
export interface TurnGuard {
  /** Returns at once, unless a fact or a second look must be waited for. */
  judge(call: GuardedCall): Verdict | Promise<Verdict>;
  /** Remembers what the person's answer covers. A no that came from Stop is not passed on. */
  answered(call: GuardedCall, verdict: Asking, reply: Reply): void;
  /** Counts an allowed call. Resolves once whatever must outlast a crash in the call is stored. */
  started(call: GuardedCall): void | Promise<void>;
  /** Marks the chat, before anyone has the answer. `answer` is the error's message if the call failed. */
  finished(call: GuardedCall, result: { ok: boolean; answer: unknown }): void;
  /** Counts a changing call that a resumed run made before it was cut off. */
  recount(call: GuardedCall): void;
  /** For a rehearsal: starts from this one's counts and leaves them as they are. Its reads still mark the chat. */
  fork(): TurnGuard;
}

export interface ChatGuard {
  beginTurn(start: TurnStart): TurnGuard;
}
