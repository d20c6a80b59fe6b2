import { Problem, UnknownOutcome } from '../../protocol/problem.ts';
import { isTimeout, SILENCE_MS } from './failures.ts';

/** After Stop, a change that is on the wire gets this long to finish, so that its outcome is known. */
export const STOP_GRACE_MS = 1500;

export interface Connection {
  isOpen(): boolean;
  /** Ends it at once, which fails whatever is waiting on it. */
  close(): void;
  /** The error in words that are safe to show. */
  quote(error: unknown): string;
}

export interface Request<Item> {
  /** Waiting requests with one key are served by one piece of work, which gets all their items. */
  key?: string;
  item?: Item;
  signal?: AbortSignal;
  /** If it loses its connection, its outcome is open. */
  changes?: boolean;
  /** Doing it twice could do harm, so it is not tried again on a new connection. */
  once?: boolean;
}

/** One connection to a server, opened when needed and again when lost, and the queue of work for it. */
export interface Line<Link> {
  ask<Result, Item = never>(
    request: Request<Item>,
    work: (link: Link, items: Item[]) => Promise<Result>,
  ): Promise<Result>;
  close(): void;
}

interface Job<Link> {
  request: Request<unknown>;
  work(link: Link, items: unknown[]): Promise<unknown>;
  waiters: Set<{ item: unknown }>;
  outcome: PromiseWithResolvers<unknown>;
  /** Whether its work has reached a connection. */
  begun: boolean;
  giveUp: AbortController;
}

const stopped = (): Problem => new Problem('The call was stopped.');

export function openLine<Link extends Connection>(
  server: string,
  connect: (signal: AbortSignal) => Promise<Link>,
): Line<Link> {
  const queue: Job<Link>[] = [];
  let link: Link | undefined;
  let closed = false;

  function lost(job: Job<Link>, error: unknown): Problem {
    const how = isTimeout(error) ? `was silent for ${SILENCE_MS / 1000} s` : 'was lost';
    const what = job.giveUp.signal.aborted ? 'The call was stopped' : `The connection to ${server} ${how}`;
    return job.request.changes && job.begun
      ? new UnknownOutcome(`${what} before the server confirmed the change. It may or may not have been made.`)
      : new Problem(`${what}. Nothing was changed; try again.`);
  }

  async function attempt(job: Job<Link>, isRetry: boolean): Promise<unknown> {
    try {
      if (!link?.isOpen()) link = await connect(job.giveUp.signal);
    } catch (error) {
      throw isRetry && job.request.changes ? lost(job, error) : error;
    }
    if (job.giveUp.signal.aborted) throw lost(job, undefined);
    const used = link;
    const items = [...job.waiters].map(({ item }) => item);
    job.begun = true;
    try {
      return await job.work(used, items);
    } catch (error) {
      if (error instanceof Problem) throw error;
      if (used.isOpen()) throw new Problem(`The request was refused by ${server}: ${used.quote(error)}.`);
      if (isRetry || job.request.once || isTimeout(error) || job.giveUp.signal.aborted) throw lost(job, error);
      return attempt(job, true);
    }
  }

  /** The first job of the queue is the one being served. */
  async function serve(): Promise<void> {
    for (let job = queue[0]; job; job = queue[0]) {
      // Calls that were made together arrive over one turn of the event loop.
      await new Promise(setImmediate);
      if (job.waiters.size === 0 || closed) job.outcome.reject(stopped());
      else await attempt(job, false).then(job.outcome.resolve, job.outcome.reject);
      queue.shift();
    }
    if (closed) link?.close();
  }

  function abandon(job: Job<Link>): void {
    job.giveUp.abort();
    if (queue[0] === job && job.begun) link?.close();
  }

  function jobFor(request: Request<unknown>, work: Job<Link>['work']): Job<Link> {
    const isOpenTo = (job: Job<Link>): boolean => !job.begun && !job.giveUp.signal.aborted;
    const waiting = request.key && queue.find((job) => job.request.key === request.key && isOpenTo(job));
    if (waiting) return waiting;
    const outcome = Promise.withResolvers<unknown>();
    const job: Job<Link> = { request, work, outcome, waiters: new Set(), begun: false, giveUp: new AbortController() };
    if (queue.push(job) === 1) void serve();
    return job;
  }

  function ask(request: Request<unknown>, work: Job<Link>['work']): Promise<unknown> {
    const { signal, item, changes } = request;
    if (closed || signal?.aborted) return Promise.reject(stopped());
    const job = jobFor(request, work);
    const waiter = { item };
    job.waiters.add(waiter);
    return new Promise((resolve, reject) => {
      function leave(): void {
        job.waiters.delete(waiter);
        if (!(job.begun && changes)) reject(stopped());
        if (job.waiters.size > 0) return;
        if (job.begun) setTimeout(abandon, STOP_GRACE_MS, job).unref();
        else abandon(job);
      }
      signal?.addEventListener('abort', leave);
      job.outcome.promise.finally(() => signal?.removeEventListener('abort', leave)).then(resolve, reject);
    });
  }

  return {
    ask: ask as Line<Link>['ask'],
    close() {
      closed = true;
      for (const job of queue) job.giveUp.abort();
      link?.close();
    },
  };
}
