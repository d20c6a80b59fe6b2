import { messageOf } from '../../protocol/problem.ts';
import type { McpServer } from '../../protocol/settings/mcp.ts';
import type { Store } from '../../store/store.ts';
import type { Connection } from './connection.ts';
import type { Definition } from './definitions.ts';
import { Failure } from './failure.ts';
import { type ExactJson, exactJson } from './json.ts';
import { fillIn } from './values.ts';

const MAX_START_SECONDS = 30;
/** How long a server that left a call unanswered has to show that it still lives. */
const PROBE_MS = 2000;
/** A loop of calls must not start a broken server hundreds of times. */
const RETRY_AFTER_MS = 3000;

interface Ready {
  connection: Connection;
  /** The same array until the server's list is read again. */
  definitions: Definition[];
}

/** One server, which is started when first needed and again whenever it has died or hung. */
export interface Session {
  json: ExactJson;
  /** Rejects with a `Failure`. */
  ready(): Promise<Ready>;
  /** Has the next `ready` read the list of tools again. With `suspect`, a server that is slow to give it is started anew. */
  recheck(reason: 'changed' | 'suspect'): void;
  close(): Promise<void>;
}

export function openSession(store: Store, name: string, settings: McpServer): Session {
  const json = exactJson();
  const closing = new AbortController();
  const startSeconds = Math.min(MAX_START_SECONDS, Math.max(settings.timeoutSeconds, 5));
  const within = (ms: number): AbortSignal => AbortSignal.any([closing.signal, AbortSignal.timeout(ms)]);
  const connections = new Set<Connection>();
  let current: Ready | undefined;
  let working: Promise<Ready> | undefined;
  let doubt: 'changed' | 'suspect' | undefined;
  let failed: { failure: Failure; at: number } | undefined;

  function recheck(reason: 'changed' | 'suspect'): void {
    if (doubt !== 'suspect') doubt = reason;
  }

  /** A connection that still has calls under way keeps them. */
  function closeIdle(): void {
    for (const connection of connections) {
      if (!connection.isBusy()) void connection.close().then(() => connections.delete(connection));
    }
  }

  async function start(): Promise<Ready> {
    const signal = within(startSeconds * 1000);
    try {
      const [{ openConnection }, server] = await Promise.all([
        import('./connection.ts'),
        fillIn(store, name, settings),
      ]);
      const link = { store, name, server, json, pending: new Set<never>(), onToolsChanged: () => recheck('changed') };
      const connection = await openConnection(link, signal);
      connections.add(connection);
      return { connection, definitions: await connection.list(signal) };
    } catch (error) {
      closeIdle();
      const known = error instanceof Failure ? error : Failure.of(messageOf(error));
      const failure = signal.aborted ? Failure.of(`it did not answer within ${startSeconds} s`) : known;
      failed = { failure, at: performance.now() };
      throw failure;
    }
  }

  async function renew(): Promise<Ready> {
    const [old, patienceMs] = [current?.connection, doubt === 'suspect' ? PROBE_MS : startSeconds * 1000];
    [current, doubt] = [undefined, undefined];
    const definitions = old?.isOpen() ? await old.list(within(patienceMs)).catch(() => undefined) : undefined;
    if (!definitions) closeIdle();
    current = old && definitions ? { connection: old, definitions } : await start();
    return current;
  }

  return {
    json,
    recheck,
    async ready() {
      if (current?.connection.isOpen() && !doubt) return current;
      if (failed && performance.now() - failed.at < RETRY_AFTER_MS) throw failed.failure;
      working ??= renew().finally(() => {
        working = undefined;
      });
      return working;
    },
    async close() {
      closing.abort();
      await working?.catch(() => {});
      await Promise.allSettled([...connections].map((connection) => connection.close()));
    },
  };
}
