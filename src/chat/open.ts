import { UsageProblem } from '../protocol/problem.ts';
import { createSandbox } from '../sandbox/process.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { ChatRow } from '../store/chats.ts';
import { expiryTime, isExpiryDue } from '../store/erase.ts';
import type { Environment } from '../store/home.ts';
import { openStore } from '../store/store.ts';
import { openRegistry } from '../tools/registry.ts';
import type { Toolkits } from '../tools/toolkits.ts';
import type { Chat, Turn } from './chat.ts';
import { beginTurn } from './turn.ts';
import { openIdle } from './upkeep/idle.ts';
import { recover } from './upkeep/recover.ts';
import type { Whelk } from './whelk.ts';
import { checkWorkFolders } from './work-folders.ts';

export interface WhelkParts {
  /** One that the caller has started ahead. */
  sandbox?: Sandbox;
  toolkits?: Toolkits;
}

export async function openWhelk(env: Environment, parts: WhelkParts = {}): Promise<Whelk> {
  const store = openStore(env);
  const registry = openRegistry(store, parts.toolkits);
  const processes = parts.sandbox ?? createSandbox(store);
  const turns = new Set<Turn>();
  const idle = openIdle(store.database);
  let warm = false;
  const sandbox: Sandbox = {
    ...processes,
    // The next process starts after the run has handed over its result, so as not to delay it.
    run: (...args) => processes.run(...args).finally(() => warm && setTimeout(() => warm && processes.warm()).unref()),
  };

  function rowOf(id: string): ChatRow {
    const row = store.chats.get(id);
    if (!row) throw new UsageProblem(`There is no chat ${id}.`);
    return row;
  }

  const chatOf = (id: string): Chat => ({
    id,
    options: () => rowOf(id),
    beginTurn(start) {
      const turn = beginTurn({ store, registry, sandbox }, rowOf(id), start);
      store.chats.update(id, {});
      turns.add(turn);
      idle.end();
      const ended = (): void => {
        turns.delete(turn);
        if (warm && turns.size === 0) idle.begin();
      };
      return { ...turn, end: () => turn.end().finally(ended) };
    },
  });

  const whelk: Whelk = {
    store,
    registry,
    newChat: ({ folders, mode = 'ask', title = '', model }) =>
      chatOf(
        store.chats.create({
          folders: checkWorkFolders(store, folders),
          mode,
          title,
          ...(model ? { model } : {}),
        }).chat,
      ),
    chat: (id) => chatOf(rowOf(id).chat),
    stopRun(run) {
      const running = store.runs.requestStop(run);
      store.live.nudge();
      return running;
    },
    async recover() {
      await recover(store, registry.reverter);
      if (isExpiryDue(store)) await (await import('./upkeep/forget.ts')).expire(store, expiryTime(store));
    },
    keepWarm() {
      warm = true;
      idle.begin();
      processes.warm();
    },
    async close() {
      warm = false;
      idle.end();
      await Promise.allSettled([...turns].map((turn) => turn.end()));
      processes.close();
      await registry.close();
      store.close();
    },
  };
  try {
    await whelk.recover();
  } catch (error) {
    await whelk.close().catch(() => {});
    throw error;
  }
  return whelk;
}
