import type { ProtectedPlaces } from '../files/protected.ts';
import type { Effect, Mode } from '../protocol/effect.ts';
import type { Permit } from './verdict.ts';

export interface Call {
  tool: string;
  input: unknown;
  effect: Effect;
}

/** All that a rule may know beside the call. Its functions only look things up. */
export interface Facts {
  mode: Mode;
  folders: readonly string[];
  places: ProtectedPlaces;
  toolsOff: readonly string[];
  /** It decides which answers are on offer, and never the verdict. */
  inRun: boolean;
  /** Whether an earlier "Allow for this run" or "Always allow" covers it. */
  permitted(permit: Permit): boolean;
}

/** What one rule has against a call. */
export interface Objection {
  kind: 'ask' | 'refuse';
  text: string;
  /** Without these, the question can be answered for this call only. */
  permits?: Permit[];
  /** The kinds of calls that a no declines for the rest of the run. */
  kinds?: string[];
}

/** A rule can only object. What no rule objects to is allowed. */
export type Rule = (call: Call, facts: Facts) => Objection | undefined;

export const ask = (text: string, permits?: Permit[]): Objection => ({ kind: 'ask', text, permits });
export const refuse = (text: string): Objection => ({ kind: 'refuse', text });
