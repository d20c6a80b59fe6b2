import type { Mode } from '../protocol/effect.ts';
import type { Database } from './database.ts';
import type { Events } from './events.ts';
import { newId } from './ids.ts';
import type { Writer } from './writer.ts';

export interface ChatOptions {
  title: string;
  mode: Mode;
  /** Absolute, with links resolved. Relative paths start from the first. */
  folders: string[];
  model?: string;
}

export interface ChatRow extends ChatOptions {
  chat: string;
  updated: string;
}

/** An index of the chats. Each change is also a `chat.updated` event. */
export interface Chats {
  create(options: ChatOptions): ChatRow;
  get(chat: string): ChatRow | undefined;
  /** The latest first. */
  list(options?: { limit?: number }): ChatRow[];
  /** With no change, only moves the chat to the top of the list. */
  update(chat: string, change: Partial<ChatOptions>): void;
}

type Row = Omit<ChatRow, 'folders' | 'model'> & { folders: string; model: string | null };

const fromRow = ({ folders, model, ...row }: Row): ChatRow => ({
  ...row,
  folders: JSON.parse(folders) as string[],
  ...(model === null ? {} : { model }),
});

export function openChats(database: Database, writer: Writer, events: Events): Chats {
  return {
    create(options) {
      const row = { ...options, chat: newId('c'), updated: new Date().toISOString() };
      events.append(row.chat, { type: 'chat.updated', ...options });
      writer.now(() =>
        database.run(
          'INSERT INTO chats (chat, title, mode, folders, model, updated) VALUES (?, ?, ?, ?, ?, ?)',
          row.chat,
          row.title,
          row.mode,
          JSON.stringify(row.folders),
          row.model ?? null,
          row.updated,
        ),
      );
      return row;
    },
    get(chat) {
      const row = database.get<Row>('SELECT * FROM chats WHERE chat = ?', chat);
      return row && fromRow(row);
    },
    list: ({ limit = -1 } = {}) =>
      database.all<Row>('SELECT * FROM chats ORDER BY updated DESC LIMIT ?', limit).map(fromRow),
    update(chat, change) {
      if (Object.keys(change).length > 0) events.append(chat, { type: 'chat.updated', ...change });
      writer.now(() =>
        database.run(
          `UPDATE chats SET title = coalesce(?, title), mode = coalesce(?, mode), folders = coalesce(?, folders),
           model = coalesce(?, model), updated = ? WHERE chat = ?`,
          change.title ?? null,
          change.mode ?? null,
          change.folders ? JSON.stringify(change.folders) : null,
          change.model ?? null,
          new Date().toISOString(),
          chat,
        ),
      );
    },
  };
}
