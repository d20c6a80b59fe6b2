import type { Files } from '../files/files.ts';
import type { Effect } from '../protocol/effect.ts';
import type { Usage } from '../protocol/events.ts';
import type { Outcome } from '../protocol/outcome.ts';
import type { Reason } from '../protocol/question.ts';

export interface CallRequest {
  call: string;
  tool: string;
  /** Unchecked. */
  input: unknown;
  /** Cancels the call. */
  signal: AbortSignal;
  /** Keeps the call from starting and withdraws its question, but lets it finish if it is running. */
  halt: AbortSignal;
  /** Absent for a direct call. */
  run?: RunLink;
  step?: number;
}

export interface CallEnd {
  outcome: Outcome;
  /** What to call the tool in a story. */
  label?: string;
  /** It took effect, or may have. */
  changed: boolean;
  /** Stop or a bound got in its way, so Resume must not take this for its answer. */
  cutOff: boolean;
}

export type CallTool = (request: CallRequest) => Promise<CallEnd>;

/** A call whose input has been checked. */
export interface CheckedCall {
  call: string;
  tool: string;
  input: unknown;
  effect: Effect;
  step?: number;
  /** `saved` is the digest of the script's text, if it is a saved script. */
  run?: { id: string; saved?: string };
}

/** What a plan or a resumed run has to say about a call that the gate did not refuse. */
export interface Review {
  /** The call is not made, and ends like this. */
  outcome?: Outcome;
  /** Further reasons to ask. */
  reasons?: Reason[];
  /** Whether the person has already said yes to this reason of the gate's. */
  covers?(reason: Reason): boolean;
  /** The call may have happened before a crash, and the person can say that it did. */
  doubtful?: { happened(): void };
}

/** Stands in for the world while changing calls are recorded and not made. */
export interface Stage {
  files: Files;
  record(call: CheckedCall, details: { reasons: Reason[]; diff?: string; certain: boolean; outcome: Outcome }): void;
}

/** How the calls of a script reach back to their run. */
export interface RunLink {
  id: string;
  title: string;
  /** The digest of a saved script's text. */
  saved?: string;
  /** Set in a rehearsal. */
  stage?: Stage;
  review(call: CheckedCall): Review | undefined;
  /** Gives what the journal should keep beside the answer. */
  ended(call: CheckedCall, outcome: Outcome, tool: { sampled?: boolean }): string | undefined;
  /** A question opened or closed. */
  waiting(open: boolean): void;
  spent(usage: Usage): void;
  /** The person chose "Preview the rest". Aborts `halt`. */
  preview(): void;
}
