import type { Answer, Reason, RuleName } from '../protocol/question.ts';

/** What "Allow for this run" and "Always allow" remember: a tool, or a destination. */
export interface Permit {
  of: 'tool' | 'destination';
  key: string;
  /** For the person: "Use Write". */
  label: string;
}

export interface Asking {
  kind: 'ask';
  rule: RuleName;
  /** Every reason, as one text. */
  reason: string;
  reasons: Reason[];
  /** Without `preview`, which a run adds. */
  answers: Answer[];
  /** What `run` and `always` would cover. */
  permits?: Permit[];
  /** The kinds of calls that a no declines for the rest of the run. */
  kinds?: string[];
}

export type Verdict = { kind: 'allow' } | { kind: 'refuse'; rule: RuleName; reason: string } | Asking;
