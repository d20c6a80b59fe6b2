import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import { messageOf, Problem } from '../../protocol/problem.ts';
import { entryPath } from '../../store/package.ts';

const MATCH_SECONDS = 5;
const IDLE_WORKERS = 2;
/** With nothing to repeat or group, a pattern cannot backtrack far. */
const HARMLESS = /^(?:[^\\*+?{(]|\\\D){0,200}$/;

/** Runs a model's regular expressions in a thread that can be ended, since one can take for ever. */
export interface Matcher {
  /** The positions of the texts that match. */
  match(pattern: RegExp, texts: string[], signal: AbortSignal): Promise<number[]>;
  close(): Promise<void>;
}

export function openMatcher(): Matcher {
  const idle: Worker[] = [];

  async function start(): Promise<Worker> {
    const threads = await import('node:worker_threads');
    const worker = new threads.Worker(entryPath('matcher'), { env: {}, execArgv: [] });
    await once(worker, 'online');
    return worker;
  }

  return {
    async match(pattern, texts, signal) {
      if (HARMLESS.test(pattern.source)) return texts.flatMap((text, at) => (pattern.test(text) ? [at] : []));
      const worker = idle.pop() ?? (await start());
      const late = AbortSignal.timeout(MATCH_SECONDS * 1000);
      try {
        worker.ref();
        worker.postMessage({ pattern, texts });
        const [found] = await once(worker, 'message', { signal: AbortSignal.any([signal, late]) });
        worker.unref();
        if (idle.push(worker) > IDLE_WORKERS) void idle.shift()?.terminate();
        return found as number[];
      } catch (error) {
        await worker.terminate();
        if (signal.aborted) throw new Problem('The search was stopped.');
        const cause = late.aborted ? `took more than ${MATCH_SECONDS} s` : `failed (${messageOf(error)})`;
        throw new Problem(`The pattern ${cause}. Use a simpler one, without a repeat inside a repeat such as (a+)+.`);
      }
    },
    async close() {
      await Promise.all(idle.splice(0).map((worker) => worker.terminate()));
    },
  };
}
