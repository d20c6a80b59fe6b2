import type { Settings } from '../../protocol/settings/index.ts';
import type { Tool } from '../tool.ts';
import type { OpenToolkit } from '../toolkit.ts';
import type { Failure } from './failure.ts';
import { prefixOf, serverPrefixes } from './names.ts';
import { openServerTools, type ServerTools, signInFix } from './server-tools.ts';

/** A list of tools waits this long for a server, and then goes without it. Other assistants give `whelk mcp` 10 s. */
const LIST_PATIENCE_MS = 7000;

interface Entry extends ServerTools {
  name: string;
  /** Its settings, as text. */
  stamp: string;
  /** Whether it kept a list waiting and has not come up since. No later list waits for it. */
  slow?: boolean;
}

function listPatiently(entry: Entry): Promise<Tool[]> {
  return new Promise((resolve) => {
    const giveUp = (): void => {
      entry.slow = true;
      resolve([]);
    };
    const timer = setTimeout(giveUp, entry.slow ? 0 : LIST_PATIENCE_MS);
    const listed = entry.tools().then((tools) => {
      entry.slow = false;
      return [...tools.values()];
    });
    void listed
      .catch(() => [])
      .then(resolve)
      .then(() => clearTimeout(timer));
  });
}

export const open: OpenToolkit = (store) => {
  const leaving = new Set<Promise<void>>();
  let entries = new Map<string, Entry>();
  let under: Settings | undefined;

  /** By prefix. A server whose settings are as they were keeps its connection. */
  function servers(): Map<string, Entry> {
    if (under === store.settings.current()) return entries;
    under = store.settings.current();
    const [before, prefixes] = [entries, serverPrefixes(Object.keys(under.mcpServers))];
    entries = new Map();
    for (const [name, settings] of Object.entries(under.mcpServers)) {
      if (settings.disabled) continue;
      const [prefix = name, stamp] = [prefixes.get(name), JSON.stringify([name, settings])];
      const old = before.get(prefix);
      entries.set(
        prefix,
        old?.stamp === stamp ? old : { name, stamp, ...openServerTools(store, name, prefix, settings) },
      );
    }
    for (const [prefix, old] of before) if (entries.get(prefix) !== old) leaving.add(old.session.close());
    return entries;
  }

  const serverOf = (tool: string): Entry | undefined => servers().get(prefixOf(tool) ?? '');

  return {
    list: async () => (await Promise.all([...servers().values()].map(listPatiently))).flat(),
    find: async (name) =>
      (
        await serverOf(name)
          ?.tools()
          .catch(() => undefined)
      )?.get(name),
    async whyNot(name) {
      const entry = serverOf(name);
      // What the server said is left out: nothing marks the chat for a tool that was not found.
      return entry?.tools().then(
        () => undefined,
        ({ message, signIn }: Failure) =>
          `The MCP server "${entry.name}" is not available: ${message}. ${signIn ? signInFix(entry.name) : 'For more, run: whelk doctor'}`,
      );
    },
    async endTurn() {
      // Not every server says when its tools change.
      for (const { session } of entries.values()) session.recheck('changed');
    },
    async close() {
      await Promise.all([...leaving, ...[...entries.values()].map(({ session }) => session.close())]);
    },
  };
};
