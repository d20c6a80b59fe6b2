import * as z from 'zod';
import type { ChatEvent } from '../events.ts';
import { callText } from './call-text.ts';
import { Asked, askedOf, CallLine, repliesOf } from './story.ts';
import { labelIn } from './timeline.ts';

export const ReplayStep = z.object({
  kind: z.enum(['request', 'reply', 'script', 'call', 'note', 'question']),
  at: z.string(),
  title: z.string(),
  text: z.string(),
  call: CallLine.pick({ call: true, status: true, rehearsed: true }).optional(),
  asked: Asked.optional(),
});
export type ReplayStep = z.infer<typeof ReplayStep>;

/** A run, or a turn with its runs, step by step. `subject` is the id of either. */
export function foldReplay(events: readonly ChatEvent[], subject: string): ReplayStep[] {
  const steps = new Map<string, ReplayStep>();
  const runs = new Set([subject]);
  const labels: Record<string, string> = {};
  const replies = repliesOf(events);
  let inTurn = false;

  function add(event: ChatEvent, key: string, step: Omit<ReplayStep, 'at'>): void {
    steps.set(key, { ...step, at: steps.get(key)?.at ?? event.at });
  }

  for (const event of events) {
    if (event.type === 'turn.started') inTurn = event.turn === subject;
    if (event.type === 'script.run' && event.turn === subject) runs.add(event.run);
    const belongs = 'run' in event && event.run !== undefined ? runs.has(event.run) : inTurn;
    if (event.type === 'turn.ended') inTurn = false;
    if (!belongs) continue;
    if (event.type === 'turn.started') {
      add(event, event.turn, { kind: 'request', title: 'You asked', text: event.text });
    } else if (event.type === 'message.text') {
      const text = (steps.get(event.message)?.text ?? '') + event.text;
      add(event, event.message, { kind: 'reply', title: 'Whelk replied', text });
    } else if (event.type === 'script.run') {
      Object.assign(labels, event.labels);
      add(event, event.run, { kind: 'script', title: 'A script began', text: event.title });
    } else if (event.type === 'script.call' || (event.type === 'tool.call' && event.tool !== 'run_script')) {
      const call = { call: event.call, status: event.status, rehearsed: 'run' in event && event.rehearsed };
      add(event, event.call, {
        kind: 'call',
        title: 'label' in event ? event.label : event.tool,
        text: callText(event),
        call,
      });
    } else if (event.type === 'script.note') {
      add(event, `${event.seq}`, { kind: 'note', title: 'A note', text: event.text });
    } else if (event.type === 'question.asked') {
      const asked = askedOf(event, replies.get(event.question));
      add(event, event.question, { kind: 'question', title: 'Whelk asked', text: event.summary, asked });
    }
  }
  // A tool's label can reach the log after its first call.
  return [...steps.values()].map((step) => (step.call ? { ...step, title: labelIn(labels, step.title) } : step));
}
