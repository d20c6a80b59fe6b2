import type { Bound, Run } from '../protocol/events.ts';
import { figure } from '../protocol/text.ts';
import type { RunSpec } from '../store/runs.ts';
import type { AttemptEnd } from './attempt.ts';
import { describeError } from './report.ts';
import { MOST_CALLS, MOST_SECONDS } from './request.ts';

/** How a run that did not finish ended. `error` is for the person, and the model gets `advice` after it. */
export type Trouble = Pick<Run, 'status' | 'bound'> & { error: string; advice?: string };

function boundTrouble(
  bound: Bound,
  run: string,
  { seconds, calls }: Pick<RunSpec, 'seconds' | 'calls'>,
): [string, string] {
  const resume = `Carry on with run_script({ resume: "${run}" })`;
  const texts: Record<Bound, [string, string]> = {
    time: [
      `The script met its time bound of ${seconds} s.`,
      `${resume}, with more \`seconds\` (up to ${MOST_SECONDS}). If it loops without end, mend it.`,
    ],
    calls: [
      `The script met its calls bound of ${figure(calls)} calls.`,
      `${resume}, with more \`calls\` (up to ${MOST_CALLS}).`,
    ],
    memory: [
      'The script met its memory bound of 256 MB.',
      'Work through the items in parts, and keep only what you need of each.',
    ],
    input: ['The script met the input bound of 512 KB for one call.', 'Send the content in parts, with `append`.'],
  };
  return texts[bound];
}

export function troubleOf({ ending, made }: AttemptEnd, run: string, spec: RunSpec): Trouble | undefined {
  switch (ending.kind) {
    case 'returned':
      return undefined;
    case 'threw': {
      const call = ending.error.step === undefined ? undefined : made[ending.error.step - 1];
      return {
        status: 'failed',
        error: `The script failed${describeError({ ...ending.error, step: call?.step }, call?.tool)}`,
      };
    }
    case 'bound': {
      const [error, advice] = boundTrouble(ending.bound, run, spec);
      return { status: 'failed', bound: ending.bound, error, advice };
    }
    case 'diverged':
      return {
        status: 'failed',
        error: `The script stopped matching its journal at step ${ending.step}, so it cannot be resumed.`,
        advice: 'Write a new script for what is left.',
      };
    case 'broke':
      return { status: 'failed', error: ending.message };
    case 'preview':
    case 'stopped':
      return { status: 'stopped', error: 'The run was stopped.' };
  }
}
