import { hash } from 'node:crypto';
import type { Files } from '../files/files.ts';
import { isChanging } from '../protocol/effect.ts';
import type { RunSpec } from '../store/runs.ts';
import type { Attempt } from './attempt.ts';
import type { CheckedCall, Review } from './call.ts';
import type { Extra } from './journal.ts';
import { keyOf, type Plan, targetOf, UNTICKED } from './plan.ts';
import type { Rehearsal } from './rehearsal.ts';
import type { Past } from './resume.ts';
import { pathsOf, touchedBy, versionsOf } from './sight.ts';

/** What stands between a run's calls and the world, beside the gate. */
export interface Oversight {
  plan?: Plan | undefined;
  past?: Past | undefined;
}

function identity(run: string, { title, saved, script }: RunSpec): Pick<Attempt['link'], 'id' | 'title' | 'saved'> {
  return { id: run, title, ...(saved === undefined ? {} : { saved: hash('sha256', script) }) };
}

export function rehearsalLink(run: string, spec: RunSpec, rehearsal: Rehearsal, { plan }: Oversight): Attempt['link'] {
  return {
    ...identity(run, spec),
    stage: rehearsal.stage,
    review(call) {
      rehearsal.judged(call);
      return plan?.unticked.has(targetOf(call)) ? { outcome: UNTICKED } : undefined;
    },
    ended: (call, outcome, tool) => void rehearsal.ended(call, outcome, tool),
  };
}

function extraOf(call: CheckedCall, files: Files): Extra {
  const { effect } = call;
  if (effect.kind === 'command') return { command: Date.now() };
  if (isChanging(effect)) return { seen: versionsOf(files, pathsOf(effect.changes)), changing: true };
  return effect.reads ? { seen: versionsOf(files, touchedBy(effect)) } : {};
}

export function realLink(run: string, spec: RunSpec, files: Files, { plan, past }: Oversight): Attempt['link'] {
  return {
    ...identity(run, spec),
    review(call): Review | undefined {
      const [planned, recalled] = [plan?.review(call), past?.review(call)];
      if (!planned || !recalled) return planned ?? recalled;
      // A plan knows best whether a file has changed, but not whether a call was cut off.
      return recalled.doubtful ? { ...planned, ...recalled } : planned;
    },
    ended(call, outcome) {
      // A call that did nothing has not looked at its files, and must not hide a change to them.
      const extra = outcome.status === 'done' ? extraOf(call, files) : {};
      past?.saw(extra);
      if (plan) extra.key = keyOf(call);
      if (extra.changing) plan?.saw(extra.seen ?? []);
      if (extra.command) plan?.commandEnded();
      return extra.seen || extra.command || extra.key ? JSON.stringify(extra) : undefined;
    },
  };
}
