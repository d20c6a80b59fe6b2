import { shorten } from '../../protocol/text.ts';
import type { Store } from '../../store/store.ts';
import type { CallContext } from '../tool.ts';
import { type Accounts, openAccounts } from './account.ts';
import type { Summary } from './summary.ts';

const SUBJECTS_KEPT = 20_000;
const SUBJECT_CHARS = 80;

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
  /** The mail in words for the person. It gives the subject only to a chat that has read it. */
  describe(chat: string, id: string): string;
  /** By id. Outside a rehearsal it is always empty. */
  foreseen(context: Pick<CallContext, 'rehearsal'>): Map<string, Foreseen>;
}

export const quoted = (subject: string): string => `"${shorten(subject.replace(/\s+/g, ' ').trim(), SUBJECT_CHARS)}"`;

export function openDesk(store: Store): Desk {
  const rehearsals = new WeakMap<object, Map<string, Foreseen>>();
  let [subjects, older] = [new Map<string, string>(), new Map<string, string>()];
  return {
    accounts: openAccounts(store),
    saw(chat, { id, subject }) {
      if (subjects.size >= SUBJECTS_KEPT) [subjects, older] = [new Map(), subjects];
      if (subject) subjects.set(`${chat} ${id}`, subject);
    },
    describe(chat, id) {
      const subject = subjects.get(`${chat} ${id}`) ?? older.get(`${chat} ${id}`);
      return `the mail ${subject ? quoted(subject) : id}`;
    },
    foreseen: ({ rehearsal }) => (rehearsal ? rehearsals.getOrInsertComputed(rehearsal, () => new Map()) : new Map()),
  };
}
