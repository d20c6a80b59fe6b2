import type { EventBody } from '../protocol/events.ts';
import type { Spooled } from './spool.ts';
import type { Store } from './store.ts';

/** A commit takes all that is spooled, so the first event tells whether the process died before or after it. */
function isNeeded({ database, chats }: Store, writes: Spooled[]): boolean {
  const [, chat = '', at = '', body = ''] = writes.find(([kind]) => kind === 'event') ?? [];
  const logged = database.get('SELECT 1 FROM events WHERE chat = ? AND at = ? AND body = ?', chat, at, body);
  return !logged && chats.get(chat) !== undefined;
}

/** A power cut can leave anything in a file that was not synced. */
function isWhole([kind, ...fields]: Spooled): boolean {
  try {
    for (const json of kind === 'event' ? [fields[2]] : [fields[3], fields[4], fields[5] || '{}'])
      JSON.parse(json ?? '');
    return true;
  } catch {
    return false;
  }
}

/** Moves into the record what dead processes had spooled. */
export function unspool(store: Store): void {
  store.spool.drain((found) => {
    const torn = found.findIndex((write) => !isWhole(write));
    const writes = torn < 0 ? found : found.slice(0, torn);
    // The check and the writes share a commit, since another process may be doing the same.
    store.writer.now(() => {
      for (const [kind, chat = '', ...fields] of isNeeded(store, writes) ? writes : []) {
        const [first = '', second = '', input = '', json = '', extra] = fields;
        if (kind === 'event') store.events.insert(chat, first, JSON.parse(second) as EventBody);
        else
          store.journal.insert(chat, {
            call: first,
            tool: second,
            input,
            outcome: { status: 'done', json },
            extra: extra || undefined,
          });
      }
    });
  });
}
