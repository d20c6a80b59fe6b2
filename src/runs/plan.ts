import { hash } from 'node:crypto';
import type { Files } from '../files/files.ts';
import { isChanging } from '../protocol/effect.ts';
import type { Outcome } from '../protocol/outcome.ts';
import type { Reason, RuleName } from '../protocol/question.ts';
import type { CheckedCall, Review } from './call.ts';
import { firstChanged, type Sight, touchedBy, versionOf, versionsOf } from './sight.ts';

/** What the person, or the rehearsal itself, settled about one call. Each serves once. */
export interface Decision {
  /** From `keyOf`. */
  key: string;
  /** The rules whose questions were answered. */
  rules?: RuleName[];
  /** The call ends like this without being made: it was unticked, it failed in the rehearsal, or a model answered it. */
  outcome?: Outcome;
}

/** An approved plan, as it is stored for Resume. */
export interface ApprovedPlan {
  decisions: Decision[];
  /** From `targetOf`, for each unticked row. */
  unticked: string[];
  sight: [path: string, version: string][];
}

export const UNTICKED = { status: 'declined', message: 'The person unticked this in the plan.' } satisfies Outcome;

export function keyOf({ tool, input }: Pick<CheckedCall, 'tool' | 'input'>): string {
  return hash('sha256', `${tool} ${JSON.stringify(input)}`, 'base64url');
}

/** The tool, and the thing that it acts on. */
export function targetOf(call: CheckedCall): string {
  const { command, target, recipients, changes } = call.effect;
  return `${call.tool} ${command ?? recipients?.toSorted().join() ?? target ?? changes?.[0]?.path ?? keyOf(call)}`;
}

/** Holds a real run to the list that the person approved. */
export interface Plan {
  readonly unticked: ReadonlySet<string>;
  review(call: CheckedCall): Review | undefined;
  /** Uses up the decision of a call that was made before a Resume. */
  spend(key: string): void;
  /** Takes these versions for the run's own doing. */
  saw(versions: readonly [string, string][]): void;
  /** Takes whatever the command changed for the run's own doing. */
  commandEnded(): void;
}

const ask = (text: string): Review => ({ reasons: [{ rule: 'plan', text }] });

export function openPlan(approved: ApprovedPlan, files: Files): Plan {
  const decisions = Map.groupBy(approved.decisions, ({ key }) => key);
  const unticked = new Set(approved.unticked);
  const sight: Sight = new Map(approved.sight);
  // Unticking a row moves a pattern's question on to a later row, and the person has seen it already.
  const patternShown = approved.decisions.some(({ rules }) => rules?.includes('pattern'));
  let untouchedBeforeCommand: string[] = [];

  const covering = (rules: readonly RuleName[]): Review => ({
    covers: ({ rule }: Reason) => rule !== 'breaker' && (rules.includes(rule) || (rule === 'pattern' && patternShown)),
  });

  function saw(versions: readonly [string, string][]): void {
    for (const [path, version] of versions) sight.set(path, version);
  }

  return {
    unticked,
    saw,
    spend: (key) => void decisions.get(key)?.shift(),
    commandEnded: () => saw(versionsOf(files, untouchedBeforeCommand)),
    review(call) {
      const decision = decisions.get(keyOf(call))?.shift();
      if (!isChanging(call.effect)) return decision && { outcome: decision.outcome, ...covering(decision.rules ?? []) };
      if (call.effect.kind === 'command') {
        untouchedBeforeCommand = [...sight.keys()].filter((path) => sight.get(path) === versionOf(files, path));
      }
      if (decision?.outcome?.status === 'declined') return { outcome: decision.outcome };
      const changed = decision && firstChanged(sight, files, touchedBy(call.effect));
      if (decision && changed === undefined) return { outcome: decision.outcome, ...covering(decision.rules ?? []) };
      if (unticked.has(targetOf(call))) return { outcome: UNTICKED };
      if (changed === undefined) return ask('This is not in the plan that you approved.');
      return ask(`${files.show(changed)} has changed since the plan was made.`);
    },
  };
}
