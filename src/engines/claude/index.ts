import { addAbortListener } from 'node:events';
import { silent } from '../../models/failure.ts';
import { silenceSeconds } from '../../models/model.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Environment } from '../../store/home.ts';
import { type Child, startChild } from '../child.ts';
import type { Engine, EngineTurn } from '../engine.ts';
import type { Result } from '../history.ts';
import { openRecorder, type Recorder } from '../recorder.ts';
import { openScratch } from '../scratch.ts';
import { handOver } from '../transcript.ts';
import { follower } from './follow.ts';
import { closedOptions } from './options.ts';
import { loadSdk, needSdk } from './sdk.ts';
import { SERVER, toolServer } from './tools.ts';

/** After a whole turn, Claude Code may still be writing a renewed sign-in. */
const CLOSE_GRACE_MS = 2000;

/** Nothing that Claude Code or its SDK threw is quoted, since it may hold credentials. */
const endedEarly = (): Problem =>
  new Problem(
    'Claude Code ended before it had finished. Try again, and if it goes on, run `whelk connect model claude-code --install`.',
  );

/** Makes Claude Code's calls one at a time, and each id once. */
function callQueue(recorder: Recorder, signal: AbortSignal) {
  const made = new Map<string, Promise<Result>>();
  let last: Promise<unknown> = Promise.resolve();
  let unfinished = 0;
  return {
    isBusy: () => unfinished > 0,
    settled: () => last,
    call: (id: string | undefined, tool: string, input: unknown): Promise<Result> =>
      made.getOrInsertComputed(id ?? `call-${made.size}`, (key) => {
        unfinished++;
        const result = last.then(() => {
          signal.throwIfAborted();
          return recorder.call(key, tool, input, signal);
        });
        last = result.catch(() => {}).finally(() => unfinished--);
        return result;
      }),
  };
}

function promptOf({ history }: EngineTurn): string {
  const { earlier, text } = handOver(history.entries());
  return earlier ? `${earlier}\n\n${text}` : text;
}

export const engine: Engine = {
  check: async (store, { connection }) => void needSdk(store, connection),

  async run(store, turn) {
    const { connection } = turn.model;
    const sdk = await loadSdk(needSdk(store, connection));
    turn.signal.throwIfAborted();
    const over = new AbortController();
    const signal = AbortSignal.any([turn.signal, over.signal]);
    const recorder = openRecorder(turn);
    const [calls, follow] = [callQueue(recorder, signal), follower(turn, recorder)];
    const scratch = openScratch(store);
    let child: Child | undefined;
    using silence = setInterval(
      () => calls.isBusy() || over.abort(silent(connection)),
      silenceSeconds(connection) * 1000,
    );
    using _stop = addAbortListener(signal, () => void child?.end(0));
    const call: typeof calls.call = (...args) => calls.call(...args).finally(() => silence.refresh());
    const options = {
      ...closedOptions(store, turn, scratch.path),
      mcpServers: turn.tools.length > 0 ? { [SERVER]: toolServer(turn.tools, call) } : {},
      spawnClaudeCodeProcess({ command, args, env }: { command: string; args: string[]; env: Environment }) {
        signal.throwIfAborted();
        child = startChild(command, args, scratch.path, env);
        return child.process;
      },
    };
    try {
      const messages = sdk.query({ prompt: promptOf(turn), options })[Symbol.asyncIterator]();
      for (let next = await messages.next(); !next.done; next = await messages.next()) {
        silence.refresh();
        if (follow.hear(next.value)) return await child?.end(CLOSE_GRACE_MS);
      }
      throw endedEarly();
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof Problem ? error : endedEarly();
    } finally {
      over.abort();
      await Promise.all([child?.exited, calls.settled()]);
      follow.close();
      await scratch.close();
    }
  },
};
