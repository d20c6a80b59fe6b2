import type { Chat } from '../chat/chat.ts';
import { Problem } from '../protocol/problem.ts';
import type { Door } from './door.ts';
import type { ChatFlags } from './flags.ts';
import { questionWidth, workFolders } from './workspace.ts';

/** The chat that the flags name, with their mode and folders, or a new one. */
export async function chatFor(door: Door, { chat: id, workspace, mode, json }: ChatFlags, title = ''): Promise<Chat> {
  const whelk = await door.whelk();
  const { store } = whelk;
  store.settings.refresh();
  const chat = id === undefined ? undefined : whelk.chat(id);
  const folders = chat && !workspace ? undefined : await workFolders(door, workspace);
  await questionWidth(door, folders ?? [], { isNamed: workspace !== undefined, canAsk: door.interactive && !json });
  if (!chat) return whelk.newChat({ folders: folders ?? [], mode, title });

  if (store.live.turnOf(chat.id))
    throw new Problem(`Chat ${chat.id} is busy. Wait for it, stop it, or use a new chat.`);
  store.chats.update(chat.id, { ...(folders && { folders }), ...(mode && { mode }) });
  return chat;
}
