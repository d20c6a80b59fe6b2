import { onTestFinished } from 'vitest';
import { openWhelk } from '../../src/chat/open.ts';
import type { Mode } from '../../src/protocol/effect.ts';
import type { ScriptRequest } from '../../src/runs/request.ts';
import type { Place } from './place.ts';

interface Options extends Partial<ScriptRequest> {
  mode?: Mode;
  folder?: string;
  /** Without it, every question is answered no. */
  answer?: (question: any) => string | object;
}

/** A running Whelk on the place's home, for tests that make more runs than cold starts allow. */
export async function openInProcess(place: Place) {
  const whelk = await openWhelk(place.env);
  onTestFinished(() => whelk.close());

  async function run(script: string, { mode = 'edits', folder = place.work, answer, ...request }: Options = {}) {
    const chat = whelk.newChat({ folders: [folder], mode });
    const turn = chat.beginTurn({ words: [] });
    const unsubscribe = whelk.store.events.subscribe((event) => {
      if (event.type !== 'question.asked' || event.chat !== chat.id) return;
      const reply: any = answer?.(event) ?? 'deny';
      whelk.store.live.reply(event.question, typeof reply === 'string' ? { answer: reply } : reply);
    });
    const run = await turn.runScript({ title: 'A test', script, ...request }).finally(async () => {
      await turn.end();
      unsubscribe();
    });
    const events: any[] = whelk.store.events.read(chat.id);
    return {
      ...{ run, events },
      questions: events.filter((event) => event.type === 'question.asked'),
      calls: events.filter((event) => event.type === 'script.call' && event.status !== 'running'),
    };
  }
  return { whelk, run };
}
