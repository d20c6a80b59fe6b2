import type { SearchObject } from 'imapflow';
import type { Account } from './account.ts';
import { FACTS, fetchMails, lookAt, type Mail } from './fetch.ts';

const DAY_MS = 86_400_000;

/** What stays the same when a mail is moved or its folder is renumbered. */
export interface Fingerprint {
  messageId?: string;
  size?: number;
  arrivedMs?: number;
}

export function fingerprintOf({ envelope, size, internalDate }: Mail): Fingerprint {
  const arrivedMs = internalDate instanceof Date ? internalDate.getTime() : undefined;
  return { messageId: envelope?.messageId || undefined, size, arrivedMs };
}

function queryFor({ messageId, size = 1, arrivedMs = 0 }: Fingerprint): SearchObject {
  if (messageId) return { header: { 'message-id': messageId } };
  return { larger: size - 1, smaller: size + 1, since: new Date(arrivedMs - DAY_MS) };
}

/** The latest mail of the folder that has all that the fingerprint gives. */
export function findIn(
  account: Account,
  mailbox: string,
  print: Fingerprint,
  signal?: AbortSignal,
): Promise<Mail | undefined> {
  function matches(mail: Mail): boolean {
    const { messageId, size, arrivedMs } = fingerprintOf(mail);
    return (
      messageId === print.messageId && size === (print.size ?? size) && arrivedMs === (print.arrivedMs ?? arrivedMs)
    );
  }
  return account.imap.ask({ signal }, async (imap) => {
    const folder = await imap.select(mailbox);
    if (!folder) return undefined;
    const uids = await imap.must(imap.client.search(queryFor(print), { uid: true }));
    return [...(await fetchMails(imap, folder, uids, FACTS)).values()].findLast(matches);
  });
}

/**
 * Finds a mail that Whelk changed: where it was left, else in the `likely` folders, else in any. That covers a crash
 * before a move was noted, a renumbered folder, and a mail that the person has filed elsewhere since.
 */
export async function locate(
  account: Account,
  { id, print }: { id: string; print: Fingerprint },
  likely: string[] = [],
): Promise<Mail | undefined> {
  account.ahead.forget(id);
  const spot = account.ids.spotOf(id);
  const there = await lookAt(account, spot, 'facts');
  if (typeof there === 'object') return there;
  const others = (await account.folders.list()).map(({ name }) => name);
  // Whelk's own move left the mail in another folder. A match in this one is then a twin, unless it was renumbered.
  const first = there === 'renumbered' ? [spot.mailbox, ...likely] : likely.filter((name) => name !== spot.mailbox);
  for (const mailbox of new Set([...first, spot.mailbox, ...others])) {
    const found = await findIn(account, mailbox, print);
    if (!found) continue;
    account.ids.moved(id, found.spot);
    return found;
  }
  return undefined;
}
