import type { MessageStructureObject, SearchObject } from 'imapflow';
import * as z from 'zod';
import { Problem } from '../../protocol/problem.ts';
import type { Account } from './account.ts';
import { FACTS, fetchMails, type Mail, selectAt } from './fetch.ts';
import type { Folder } from './folders.ts';
import type { Imap } from './imap.ts';

/** The matches in one folder, the latest first. */
export interface Hits {
  mailbox: string;
  validity: string;
  uids: number[];
}

/** For each folder with matches left, the highest UID still to come. Mail that arrives or leaves shifts no page. */
const Cursor = z.array(z.tuple([z.string(), z.string(), z.number()]));

const UNSEARCHED = new Set<Folder['role']>(['trash', 'junk', 'drafts', 'all', 'flagged']);

/** The folders of a search that names none, with what each adds to the query so that no mail is found twice. */
export async function usualFolders(account: Account, signal: AbortSignal): Promise<Map<string, SearchObject>> {
  const folders = await account.folders.list(signal);
  const all = folders.find(({ role }) => role === 'all');
  if (all && (await account.imap.ask({ signal }, async ({ isGmail }) => isGmail))) {
    return new Map([
      ['INBOX', {}],
      [all.name, { gmraw: '-in:inbox -in:drafts' }],
    ]);
  }
  return new Map(folders.filter(({ role }) => !UNSEARCHED.has(role)).map(({ name }) => [name, {}]));
}

function hasAttachment({ type, disposition, childNodes, id, ...part }: MessageStructureObject): boolean {
  if (type.startsWith('multipart/')) return childNodes?.some(hasAttachment) ?? false;
  if (disposition === 'attachment') return true;
  // A picture that the HTML shows in place, such as a logo, is none.
  if (type.startsWith('image/') && id) return false;
  return !/^text\/(plain|html)$/.test(type) || Boolean(part.dispositionParameters?.filename);
}

export async function searchFolder(
  imap: Imap,
  mailbox: string,
  query: SearchObject,
  attached: boolean | undefined,
): Promise<Hits> {
  const folder = await imap.select(mailbox);
  if (!folder) return { mailbox, validity: '', uids: [] };
  let uids = await imap.must(imap.client.search({ ...query, deleted: false }, { uid: true }));
  if (attached !== undefined) {
    // IMAP cannot search for this.
    const mails = await fetchMails(imap, folder, uids, { bodyStructure: true });
    uids = [...mails.values()]
      .filter(({ bodyStructure }) => bodyStructure && hasAttachment(bodyStructure) === attached)
      .map(({ uid }) => uid);
  }
  return { mailbox, validity: String(folder.uidValidity), uids: uids.sort((a, b) => b - a) };
}

function readCursor(cursor: string): z.infer<typeof Cursor> {
  try {
    return Cursor.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw new Problem('The cursor is not one that MailSearch gave. Pass it as it is, or leave it out to start again.');
  }
}

export function after(cursor: string, found: Hits[]): Hits[] {
  return readCursor(cursor).flatMap(([mailbox, validity, highest]) => {
    const hits = found.find((one) => one.mailbox === mailbox);
    if (!hits) return [];
    if (hits.validity !== validity) {
      throw new Problem(`The folder "${mailbox}" was renumbered during the search. Search again without the cursor.`);
    }
    return { ...hits, uids: hits.uids.filter((uid) => uid <= highest) };
  });
}

function fetchHits(account: Account, hits: Hits, query: typeof FACTS, signal: AbortSignal): Promise<Map<number, Mail>> {
  return account.imap.ask({ signal }, async (imap) =>
    fetchMails(imap, await selectAt(imap, { ...hits, uid: 0 }, Infinity), hits.uids, query),
  );
}

/** How many of each folder's matches are among the `limit` that arrived last. */
async function shares(account: Account, found: Hits[], limit: number, signal: AbortSignal): Promise<number[]> {
  const sizes = found.map(({ uids }) => Math.min(uids.length, limit));
  if (sizes.reduce((sum, size) => sum + size, 0) <= limit) return sizes;
  const arrivals = await Promise.all(
    found.map(async (hits, index) => {
      const uids = hits.uids.slice(0, limit);
      const mails = await fetchHits(account, { ...hits, uids }, { internalDate: true }, signal);
      return uids.map((uid) => ({ index, ms: new Date(mails.get(uid)?.internalDate ?? 0).getTime() || 0 }));
    }),
  );
  const latest = arrivals.flat().sort((a, b) => b.ms - a.ms);
  const chosen = Map.groupBy(latest.slice(0, limit), ({ index }) => index);
  return found.map((_, index) => chosen.get(index)?.length ?? 0);
}

export async function takePage(
  account: Account,
  left: Hits[],
  limit: number,
  signal: AbortSignal,
): Promise<{ mails: Mail[]; cursor: string | null }> {
  const found = left.filter(({ uids }) => uids.length > 0);
  const counts = await shares(account, found, limit, signal);
  const mails: Mail[] = [];
  const rest: z.infer<typeof Cursor> = [];
  for (const [index, hits] of found.entries()) {
    const uids = hits.uids.slice(0, counts[index]);
    const fetched = uids.length > 0 ? await fetchHits(account, { ...hits, uids }, FACTS, signal) : undefined;
    mails.push(...uids.flatMap((uid) => fetched?.get(uid) ?? []));
    const next = hits.uids[uids.length];
    if (next) rest.push([hits.mailbox, hits.validity, next]);
  }
  return { mails, cursor: rest.length > 0 ? Buffer.from(JSON.stringify(rest)).toString('base64url') : null };
}
