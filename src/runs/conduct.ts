import type { Run } from '../protocol/events.ts';
import type { ClockReading, ScriptJob } from '../sandbox/sandbox.ts';
import type { RunSpec } from '../store/runs.ts';
import { type Attempt, type AttemptEnd, attemptScript } from './attempt.ts';
import type { RunHost } from './host.ts';
import { callId, latestAnswers, type RunJournal } from './journal.ts';
import { type Oversight, realLink, rehearsalLink } from './link.ts';
import { openPlan } from './plan.ts';
import { openRehearsal, type Rehearsal } from './rehearsal.ts';
import type { Finished } from './replay.ts';
import type { Story } from './story.ts';

/** A run from where it is taken up until it is over. */
export interface Course extends Oversight {
  run: string;
  spec: RunSpec;
  job: Omit<ScriptJob, 'clock'>;
  clock: ClockReading[];
  finished: readonly Finished[];
  /** How many answers the journal held when the run was taken up. */
  journalled: number;
  keepGoing: boolean;
  story: Story;
  journal: RunJournal;
  signal: AbortSignal;
}

export interface CourseEnd extends AttemptEnd {
  /** Set where the run ended without acting on its rehearsal. */
  rehearsed?: 'nothing-to-change' | 'failed' | { declined: string | undefined };
}

function attemptOf(course: Course): Omit<Attempt, 'callTool' | 'callId' | 'link'> {
  return {
    story: course.story,
    signal: course.signal,
    keepGoing: course.keepGoing,
    finished: course.finished,
    job: { ...course.job, clock: [...course.clock] },
    bounds: course.spec,
    clock(readings) {
      for (const reading of readings) course.clock.push(reading);
      course.journal.add('clock', readings);
    },
  };
}

function perform(host: RunHost, course: Course): Promise<AttemptEnd> {
  const { run, spec, past } = course;
  return attemptScript(host, {
    ...attemptOf(course),
    callTool: host.callTool,
    callId: (step) => callId(run, step, { tries: past?.tries(step) }),
    link: realLink(run, spec, host.disk.files(), course),
  });
}

async function askAbout(
  host: RunHost,
  course: Course,
  rehearsal: Rehearsal,
  end: AttemptEnd,
): Promise<CourseEnd | undefined> {
  const { run, spec, story, journal, signal } = course;
  const question = await rehearsal.question({ id: run, title: spec.title, script: spec.script });
  story.set({ status: 'waiting' });
  host.sandbox.warm();
  const reply = await host.ask(question, signal);
  if (signal.aborted) return { ...end, ending: { kind: 'stopped' } };
  if (reply.answer !== 'allow') return { ...end, rehearsed: { declined: reply.reason } };
  const approved = rehearsal.approve(reply.skip ?? []);
  journal.add('plan', { approved, after: journal.answers().length });
  course.plan = openPlan(approved, host.disk.files());
  return undefined;
}

/** Gives nothing if the person approved the plan, which `course` then holds. */
async function rehearse(host: RunHost, course: Course): Promise<CourseEnd | undefined> {
  const { run, spec, story } = course;
  const { openOverlay } = await import('../files/overlay.ts');
  const rehearsal = openRehearsal(host, openOverlay(host.disk).files, course.plan?.unticked ?? new Set());
  story.set({ rehearsing: true });
  const end = await attemptScript(host, {
    ...attemptOf(course),
    callTool: host.callToolApart(),
    callId: (step) => callId(run, step, { rehearsed: true }),
    link: rehearsalLink(run, spec, rehearsal, course),
  });
  // A script may well trip over a stand-in answer, and the plan up to there still holds.
  const complete = end.ending.kind === 'returned' || (end.ending.kind === 'threw' && rehearsal.isUncertain());
  if (!complete) return { ...end, rehearsed: 'failed' };
  return rehearsal.isEmpty() ? { ...end, rehearsed: 'nothing-to-change' } : askAbout(host, course, rehearsal, end);
}

const REAL: Partial<Run> = { rehearsing: undefined, status: 'running' };

/** Takes a run through its rehearsals and its real execution. */
export async function conduct(host: RunHost, course: Course): Promise<CourseEnd> {
  let preview = course.spec.rehearse && !course.plan;
  for (;;) {
    if (preview) {
      const end = await rehearse(host, course);
      if (end) return end;
      course.story.set(REAL);
    }
    const end = await perform(host, course);
    preview = end.ending.kind === 'preview';
    if (!preview) return end;
    const replayed = new Set(course.finished.map(({ step }) => step));
    const fresh = course.journal.answers().slice(course.journalled);
    course.finished = [...course.finished, ...latestAnswers(fresh).filter(({ step }) => !replayed.has(step))];
  }
}
