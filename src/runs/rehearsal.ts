import type { Files } from '../files/files.ts';
import { foldersAbove } from '../files/paths.ts';
import { briefInput, INPUT_ROOM } from '../protocol/brief-input.ts';
import { isChanging } from '../protocol/effect.ts';
import type { Outcome } from '../protocol/outcome.ts';
import { type PlanRow, type Question, type Reason, rowsToShow } from '../protocol/question.ts';
import { counted, shorten } from '../protocol/text.ts';
import type { CheckedCall, Stage } from './call.ts';
import type { RunHost } from './host.ts';
import { type ApprovedPlan, type Decision, keyOf, targetOf, UNTICKED } from './plan.ts';
import { type Sight, touchedBy, versionOf } from './sight.ts';

const ROW_DIFF_CHARS = 8000;
const LISTED_FAILURES = 5;
const FAILURE_CHARS = 200;

/** An unticked call throws, since later calls may count on it: a delete must not follow a copy that was never made. */
const HANDLES_A_NO = /\b(catch|allSettled)\b|\.then\(.*,\s*\(?\w*\)?\s*=>/;
const STOPS_AT_A_NO = 'If you untick one, this script ends there.';

interface Recorded {
  call: CheckedCall;
  reasons: Reason[];
  diff: string | undefined;
}

/** Gathers what a script would change, and turns it into a plan. */
export interface Rehearsal {
  stage: Stage;
  /** Hears of a call as the gate has judged it, before its own answer can mark the chat. */
  judged(call: CheckedCall): void;
  /** Hears of every call that ended, changing or not. */
  ended(call: CheckedCall, outcome: Outcome, tool: { sampled?: boolean }): void;
  isEmpty(): boolean;
  isUncertain(): boolean;
  question(run: { id: string; title: string; script: string }): Promise<Question>;
  approve(skip: readonly number[]): ApprovedPlan;
}

export function openRehearsal(host: RunHost, overlay: Files, alreadyUnticked: ReadonlySet<string>): Rehearsal {
  const disk = host.disk.files();
  const recorded: Recorded[] = [];
  const settled: (Decision & { step: number })[] = [];
  const failed: string[] = [];
  const sight: Sight = new Map();
  let uncertainFrom: number | undefined;
  let marksAtFirstChange: number | undefined;
  let hasChangedFiles = false;

  const countMarks = (): number =>
    new Set(host.store.events.read(host.chat, { types: ['chat.marked'] }).map(({ mark }) => mark)).size;

  function settle(call: CheckedCall, decision: Omit<Decision, 'key'>): void {
    settled.push({ key: keyOf(call), step: call.step ?? 0, ...decision });
  }

  /** The real run starts with every mark that the rehearsal ended with, so its early calls can meet more questions. */
  async function judgeAgain(): Promise<void> {
    const reasons = await host.foreseeReasons(recorded.map(({ call }) => call));
    for (const [index, row] of recorded.entries()) row.reasons = reasons[index] ?? row.reasons;
  }

  return {
    stage: {
      files: overlay,
      record(call, { reasons, diff, certain, outcome }) {
        // After a stand-in answer, a failure says little about the real run.
        if (outcome.status !== 'done' && uncertainFrom === undefined) {
          failed.push(shorten(outcome.message, FAILURE_CHARS));
          return settle(call, { outcome });
        }
        // A command reads the disk, and misses what has gone to the overlay.
        const isBlind = hasChangedFiles && call.effect.kind === 'command';
        hasChangedFiles ||= call.effect.kind === 'change-files';
        if (!certain || isBlind) uncertainFrom = Math.min(uncertainFrom ?? Number.POSITIVE_INFINITY, call.step ?? 0);
        recorded.push({ call, reasons, diff: diff && shorten(diff, ROW_DIFF_CHARS) });
      },
    },
    judged({ effect }) {
      if (isChanging(effect)) marksAtFirstChange ??= countMarks();
    },
    ended(call, outcome, { sampled }) {
      for (const path of touchedBy(call.effect)) sight.getOrInsertComputed(path, () => versionOf(disk, path));
      if (isChanging(call.effect)) return;
      // A read that was made, or that the person declined, is not put to them a second time.
      const again = outcome.status === 'declined' || (sampled === true && outcome.status === 'done');
      settle(call, again ? { outcome } : { rules: ['mode', 'after-reading', 'yours'] });
    },
    isEmpty: () => recorded.length === 0,
    isUncertain: () => uncertainFrom !== undefined,
    async question({ id, title, script }) {
      recorded.sort((a, b) => (a.call.step ?? 0) - (b.call.step ?? 0));
      if (countMarks() > (marksAtFirstChange ?? 0)) await judgeAgain();
      const rows = recorded.map(toRow);
      const changes = rows.filter(({ idle }) => !idle).length;
      const endsAtSkip = rowsToShow(rows).length > 1 && !HANDLES_A_NO.test(script);
      const warning = endsAtSkip ? ` ${STOPS_AT_A_NO}` : '';
      const reason = `The script would make ${counted(changes, 'change')}, and has made none of them yet.${warning}`;
      return {
        rule: 'plan',
        reason,
        reasons: [{ rule: 'plan', text: reason }],
        answers: ['allow', 'deny'],
        tool: 'run_script',
        input: { title },
        summary: title,
        run: id,
        title,
        rows,
        ...(failed.length > 0 ? { failures: failuresText(failed) } : {}),
        ...(endsAtSkip ? { endsAtSkip } : {}),
        ...(uncertainFrom === undefined ? {} : { uncertainFrom }),
      } as Question;
    },
    approve(skip) {
      const skipped = new Set(skip);
      const unticked = new Set(alreadyUnticked);
      const leftOut = new Set<string>();
      for (const row of recorded) {
        const { call, reasons } = row;
        const paths = call.effect.changes?.map(({ path }) => path) ?? [];
        if (skipped.has(call.step ?? 0)) for (const path of paths) leftOut.add(path);
        // A row that was not shown must not make the folder that the person unticked.
        const isLeftOut = (path: string): boolean => [path, ...foldersAbove(path)].some((place) => leftOut.has(place));
        if (leftOut.size > 0 && isIdle(row) && !call.effect.carries && paths.some(isLeftOut))
          skipped.add(call.step ?? 0);
        const rules = [...new Set(reasons.map(({ rule }) => rule))];
        settle(call, skipped.has(call.step ?? 0) ? { rules, outcome: UNTICKED } : { rules });
        if (skipped.has(call.step ?? 0)) unticked.add(targetOf(call));
      }
      const decisions = settled.toSorted((a, b) => a.step - b.step).map(({ step: _, ...decision }) => decision);
      return { decisions, unticked: [...unticked], sight: [...sight] };
    },
  };
}

function failuresText(messages: readonly string[]): string {
  const different = [...new Set(messages)];
  const listed = different.slice(0, LISTED_FAILURES);
  if (different.length > listed.length) listed.push('And others.');
  return `Not in the plan: ${counted(messages.length, 'call')} that would fail. ${listed.join(' ')}`;
}

/** A row that the guard has something to say about is shown in any case. */
function isIdle({ call, reasons }: Recorded): boolean {
  return call.effect.idle === true && reasons.every(({ rule }) => rule === 'mode');
}

function toRow(row: Recorded): PlanRow {
  const { call, reasons, diff } = row;
  return {
    step: call.step ?? 0,
    tool: call.tool,
    input: briefInput(call.input, INPUT_ROOM.row),
    summary: call.effect.summary,
    reasons,
    ...(diff ? { diff } : {}),
    ...(isIdle(row) ? { idle: true } : {}),
  };
}
