import { shorten } from '../../protocol/text.ts';
import type { Store } from '../../store/store.ts';
import type { CallContext } from '../tool.ts';
import { type Accounts, openAccounts } from './account.ts';
import type { Summary } from './summary.ts';

const SUBJECTS_KEPT = 20_000;
const SUBJECT_CHARS = 80;
export const SENDER_CHARS = 100;

type Seen = Pick<Summary, 'subject' | 'from'>;

/** What a rehearsal would have made of a mail. */
export interface Foreseen {
  tags?: string[];
  mailbox?: string;
  /** Of a draft or a sent mail, which is on no server. */
  raw?: Buffer;
}

/** What the mail tools share. */
export interface Desk {
  accounts: Accounts;
  /** Notes that the chat has been shown this mail. */
  saw(chat: string, summary: Summary): void;
  /** The mail in words for the person. It gives the subject and the sender only to a chat that has read it. */
  describe(chat: string, id: string): string;
  /** By id. Outside a rehearsal it is always empty. */
  foreseen(context: Pick<CallContext, 'rehearsal'>): Map<string, Foreseen>;
}

export const quoted = (subject: string): string => `"${shorten(subject.replace(/\s+/g, ' ').trim(), SUBJECT_CHARS)}"`;

export function openDesk(store: Store): Desk {
  const rehearsals = new WeakMap<object, Map<string, Foreseen>>();
  let [seen, older] = [new Map<string, Seen>(), new Map<string, Seen>()];
  return {
    accounts: openAccounts(store),
    saw(chat, { id, subject, from }) {
      if (seen.size >= SUBJECTS_KEPT) [seen, older] = [new Map(), seen];
      seen.set(`${chat} ${id}`, { subject, from });
    },
    describe(chat, id) {
      const { subject, from = '' } = seen.get(`${chat} ${id}`) ?? older.get(`${chat} ${id}`) ?? {};
      const [sender] = /[^\s<>]+(?=>?$)/.exec(from.slice(-SENDER_CHARS)) ?? [];
      return `the mail ${subject === undefined ? id : quoted(subject)}${sender ? ` from ${sender}` : ''}`;
    },
    foreseen: ({ rehearsal }) => (rehearsal ? rehearsals.getOrInsertComputed(rehearsal, () => new Map()) : new Map()),
  };
}
