import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { codeOf, messageOf, Problem } from '../../protocol/problem.ts';
import { entryPath } from '../../store/package.ts';
import type { PdfReply } from './pdf.entry.ts';

const LIMITS = { seconds: 60, memoryMb: 1000 };
const WATCH_MS = 50;
const IDLE_MS = 10_000;

/** Reads one PDF at a time in a worker, which is kept for a while because loading it costs more than most files do. */
export interface PdfReader {
  read(name: string, bytes: Uint8Array, signal: AbortSignal): Promise<string[]>;
  close(): Promise<void>;
}

function startWorker(memoryMb: number): Worker {
  const resourceLimits = { maxOldGenerationSizeMb: memoryMb };
  // What the library prints must not reach standard output, which may be carrying JSON.
  const worker = new Worker(entryPath('pdf'), { env: {}, execArgv: [], stdout: true, stderr: true, resourceLimits });
  worker.on('error', () => {}).unref();
  return worker;
}

function pagesOf(name: string, reply: PdfReply): string[] {
  if ('pages' in reply) return reply.pages;
  if (reply.locked) throw new Problem(`${name} needs a password. Save a copy without one.`);
  throw new Problem(`${name} is not a PDF, or is damaged: ${reply.failure}`);
}

export function openPdfReader({ seconds, memoryMb } = LIMITS): PdfReader {
  let worker: Worker | undefined;
  let idle: NodeJS.Timeout | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  async function close(): Promise<void> {
    const ending = worker;
    worker = undefined;
    await ending?.terminate();
  }

  async function ask(name: string, bytes: Uint8Array, stop: AbortSignal): Promise<PdfReply> {
    stop.throwIfAborted();
    clearTimeout(idle);
    if (!worker || worker.threadId < 0) worker = startWorker(memoryMb);
    const past = (limit: string): Problem => new Problem(`Reading ${name} passed the limit of ${limit}.`);
    const limits = new AbortController();
    const [deadline, ceiling] = [performance.now() + seconds * 1000, process.memoryUsage.rss() + memoryMb * 1e6];
    // Unpacked streams lie outside the heap, where the worker's own limit does not count them.
    const watch = setInterval(() => {
      if (process.memoryUsage.rss() > ceiling) limits.abort(past(`${memoryMb} MB of memory`));
      if (performance.now() > deadline) limits.abort(past(`${seconds} s`));
    }, WATCH_MS);
    const signal = AbortSignal.any([stop, limits.signal]);
    try {
      worker.postMessage(bytes);
      return (await once(worker, 'message', { signal }))[0];
    } catch (error) {
      await close();
      signal.throwIfAborted();
      if (codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY') throw past(`${memoryMb} MB of memory`);
      throw new Problem(`${name} could not be read: ${messageOf(error)}`);
    } finally {
      clearInterval(watch);
      idle = setTimeout(close, IDLE_MS).unref();
    }
  }

  return {
    close,
    async read(name, bytes, signal) {
      const reply = queue.then(() => ask(name, bytes, signal));
      queue = reply.catch(() => {});
      return pagesOf(name, await reply);
    },
  };
}
