import type { Answer, Reason, RuleName } from '../protocol/question.ts';

export interface Asking {
  kind: 'ask';
  rule: RuleName;
  /** Every reason, as one text. */
  reason: string;
  reasons: Reason[];
  /** Without `preview`, which a run adds. */
  answers: Answer[];
}

export type Verdict = { kind: 'allow' } | { kind: 'refuse'; rule: RuleName; reason: string } | Asking;
