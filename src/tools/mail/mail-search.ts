import type { SearchObject } from 'imapflow';
import * as z from 'zod';
import { Problem } from '../../protocol/problem.ts';
import { defineTool, type Tool } from '../tool.ts';
import type { Account } from './account.ts';
import type { Desk, Foreseen } from './desk.ts';
import { after, type Hits, searchFolder, takePage, usualFolders } from './search.ts';
import { Summary, summaryOf } from './summary.ts';

const PAGE_MAILS = 500;
const MAX_PAGE_MAILS = 5000;

const Input = z.object({
  mailbox: z.string().optional(),
  from: z.string().optional(),
  to: z.string().optional(),
  subject: z.string().optional(),
  text: z.string().optional(),
  since: z.string().optional(),
  before: z.string().optional(),
  unread: z.boolean().optional(),
  hasAttachment: z.boolean().optional(),
  limit: z.number().int().min(1).optional(),
  cursor: z.string().nullish(),
  account: z.string().optional(),
});
type Input = z.infer<typeof Input>;

/** IMAP compares days, so a time after the date is ignored. */
function day(field: string, text: string | undefined): Date | undefined {
  if (!text) return undefined;
  const [, written] = /^(\d{4}-\d\d-\d\d)(?:$|[T ])/.exec(text.trim()) ?? [];
  const date = new Date(`${written}T00:00:00Z`);
  if (written && date.toJSON()?.startsWith(written)) return date;
  throw new Problem(`"${field}" must be a date written like 2025-03-31.`);
}

function queryOf({ from, to, subject, text, since, before, unread }: Input): SearchObject {
  const words = Object.entries({ from, to, subject, text }).map(([key, value]) => [
    key,
    value?.replace(/\p{Cc}+/gu, ' '),
  ]);
  const rest = {
    sentSince: day('since', since),
    sentBefore: day('before', before),
    seen: unread === undefined ? '' : !unread,
  };
  return Object.fromEntries([...words, ...Object.entries(rest)].filter(([, value]) => (value ?? '') !== ''));
}

/** In a rehearsal, a mail counts as being where the rehearsal would have moved it, and as read if it marked it so. */
async function findHits(
  account: Account,
  input: Input,
  foreseen: Map<string, Foreseen>,
  signal: AbortSignal,
): Promise<Hits[]> {
  const query = queryOf(input);
  const wanted = input.mailbox
    ? new Map([[(await account.folders.find(input.mailbox, signal)).name, {}]])
    : await usualFolders(account, signal);
  const sources = [...foreseen]
    .filter(([id, { mailbox, raw }]) => !raw && id.startsWith(account.key) && wanted.has(mailbox ?? ''))
    .map(([id]) => account.ids.spotOf(id).mailbox);
  const found = await Promise.all(
    [...new Set([...wanted.keys(), ...sources])].map((mailbox) =>
      account.imap.ask({ signal }, (imap) =>
        searchFolder(imap, mailbox, { ...query, ...wanted.get(mailbox) }, input.hasAttachment),
      ),
    ),
  );
  if (foreseen.size === 0) return found;
  const idAt = account.ids.lookUp();
  function stillMatches(hits: Hits, uid: number): boolean {
    const { mailbox = hits.mailbox, tags } = foreseen.get(idAt({ ...hits, uid })) ?? {};
    return wanted.has(mailbox) && !(tags && tags.includes('\\Seen') === input.unread);
  }
  return found.map((hits) => ({ ...hits, uids: hits.uids.filter((uid) => stillMatches(hits, uid)) }));
}

export const mailSearch = (desk: Desk, addresses: string[]): Tool =>
  defineTool({
    name: 'MailSearch',
    description:
      'Find mail, newest first, 500 a page; pass cursor back until null. Skips Trash, Junk and Drafts unless named. ' +
      `Dates: YYYY-MM-DD. Accounts: ${addresses.join(', ')}.`,
    label: 'Searched mail',
    about: 'Search your mail',
    input: Input,
    answer: z.object({ messages: z.array(Summary), total: z.number(), cursor: z.string().nullable() }),
    example: { mailbox: 'INBOX', since: '2025-01-31' },
    effect({ account, mailbox }) {
      const { address } = desk.accounts.named(account).settings;
      const source = mailbox ? `the mail in ${mailbox} of ${address}` : `the mail of ${address}`;
      return { kind: 'read-mail', summary: `Search ${source}`, brings: { marks: ['outside', 'private'], source } };
    },
    async run(input, context) {
      const [account, foreseen] = [desk.accounts.named(input.account), desk.foreseen(context)];
      const found = await findHits(account, input, foreseen, context.signal);
      const limit = Math.min(input.limit ?? PAGE_MAILS, MAX_PAGE_MAILS);
      const page = await takePage(account, input.cursor ? after(input.cursor, found) : found, limit, context.signal);
      const idAt = account.ids.lookUp();
      const rows = page.mails.map((mail) => {
        const id = idAt(mail.spot);
        return { id, found: mail, summary: summaryOf(id, mail, foreseen.get(id)) };
      });
      rows.sort(({ summary: a }, { summary: b }) => Number(a.date < b.date) - Number(a.date > b.date));
      const messages = rows.map(({ summary }) => summary);
      desk.saw(context.chat, messages);
      account.ahead.expect(rows);
      return {
        messages,
        total: found.reduce((sum, { uids }) => sum + uids.length, 0),
        cursor: page.cursor,
      };
    },
  });
