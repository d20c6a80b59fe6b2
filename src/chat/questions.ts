import type { Question, Reply } from '../protocol/question.ts';
import { newId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { openLine } from './call/line.ts';

/** Waits for the reply, from whatever process. An abort answers no. */
export type Ask = (question: Question, signal: AbortSignal) => Promise<Reply>;

const NO: Reply = { answer: 'deny' };

/** A chat shows one question at a time. */
export function openQuestions({ live, events, writer }: Store, chat: string): Ask {
  const line = openLine();

  async function waitForReply(id: string, signal: AbortSignal): Promise<Reply> {
    const { promise, resolve } = Promise.withResolvers<Reply>();
    const look = (): void => {
      const reply = signal.aborted ? NO : live.replyTo(id);
      if (reply) resolve(reply);
    };
    const unwatch = live.watch(look);
    signal.addEventListener('abort', look);
    try {
      writer.flush();
      look();
      return await promise;
    } finally {
      unwatch();
      signal.removeEventListener('abort', look);
    }
  }

  return async (question, signal) => {
    await line.enter();
    if (signal.aborted) {
      line.leave();
      return NO;
    }
    const id = newId('q');
    let reply = NO;
    try {
      live.openQuestion(chat, id, question.answers);
      events.append(chat, { type: 'question.asked', question: id, ...question });
      reply = await waitForReply(id, signal);
      return reply;
    } finally {
      live.closeQuestion(id);
      events.append(chat, {
        type: 'question.answered',
        question: id,
        ...reply,
        ...(signal.aborted ? { by: 'stop' } : {}),
      });
      line.leave();
    }
  };
}
