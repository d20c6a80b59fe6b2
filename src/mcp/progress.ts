import { setTimeout as sleep } from 'node:timers/promises';
import type { ServerContext } from '@modelcontextprotocol/server';
import type { Run } from '../protocol/events.ts';

/** Clients drop a notification that they read together with the answer after it. */
const LEAD_MS = 15;
/** Each notification must be above the last, even one that has only words to give. */
const MIN_STEP = 0.001;

export interface Progress {
  /** Says how far the run is. A script that starts counting again carries on from where it was. */
  show(progress: Run['progress']): void;
  say(message: string): void;
  /** Resolves when the answer may follow. */
  settled(): Promise<void>;
}

/** Progress notifications for one request, if it asked for them. */
export function progressFor({ mcpReq }: ServerContext): Progress {
  const progressToken = mcpReq._meta?.progressToken;
  let [sent, sentAt, base] = [-MIN_STEP, Number.NEGATIVE_INFINITY, 0];
  let last: Run['progress'];

  function send(progress: number, message: string): void {
    if (progressToken === undefined) return;
    [sent, sentAt] = [Math.max(progress, sent + MIN_STEP), performance.now()];
    const total = last && Math.max(base + last.total, sent);
    const params = { progressToken, progress: sent, total, message: message || undefined };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  }

  return {
    show(progress) {
      if (!progress || (progress.done === last?.done && progress.label === last.label)) return;
      if (last && progress.done < last.done) base += last.done;
      last = progress;
      send(base + progress.done, progress.label);
    },
    say: (message) => send(sent, message),
    async settled() {
      if (performance.now() - sentAt < LEAD_MS) await sleep(LEAD_MS);
    },
  };
}
