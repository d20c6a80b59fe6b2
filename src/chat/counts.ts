import type { Store } from '../store/store.ts';
import { openTally, type Tally } from './guarding/tally.ts';

/** What patterns have counted. A turn has its own, unless its door hands the same one to several. */
export interface PatternCounts {
  tally: Tally;
  /** The turns, and the single calls of other turns, that the tally holds. */
  counted: Set<string>;
}

export const newCounts = ({ ledger }: Store): PatternCounts => ({ tally: openTally(ledger), counted: new Set() });
