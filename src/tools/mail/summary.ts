import type { MessageAddressObject } from 'imapflow';
import * as z from 'zod';
import type { Mail } from './fetch.ts';

export const Summary = z.object({
  id: z.string(),
  mailbox: z.string(),
  from: z.string(),
  to: z.array(z.string()),
  subject: z.string(),
  date: z.string(),
  labels: z.array(z.string()),
  unread: z.boolean(),
});
export type Summary = z.infer<typeof Summary>;

export const isFlag = (tag: string): boolean => tag.startsWith('\\');

/** In a form that MailSend reads back as the same one address. */
export function formatAddress({ name, address = '' }: MessageAddressObject): string {
  if (!name || name === address) return address;
  const shown = /[()<>[\]:;@\\,"]/.test(name) ? `"${name.replace(/["\\]/g, '\\$&')}"` : name;
  return address ? `${shown} <${address}>` : shown;
}

/** A mail's flags, such as \Seen, and its labels. */
export function tagsOf({ flags = new Set(), labels = new Set(), isGmail, folder }: Mail): string[] {
  if (!isGmail) return [...flags];
  // Gmail leaves out the label that is the selected folder.
  const own = folder.specialUse || folder.path === 'INBOX' || folder.path.startsWith('[') ? [] : [folder.path];
  return [...[...flags].filter(isFlag), ...new Set([...labels, ...own].filter((label) => !isFlag(label)))];
}

export const labelsIn = (tags: string[]): string[] => tags.filter((tag) => !isFlag(tag)).sort();

export function summaryOf(id: string, mail: Mail, { tags = tagsOf(mail), mailbox = mail.spot.mailbox } = {}): Summary {
  const { from = [], to = [], subject = '', date } = mail.envelope ?? {};
  const time = [date, mail.internalDate].find((one) => one instanceof Date && !Number.isNaN(one.getTime()));
  return {
    id,
    mailbox,
    from: from.map(formatAddress).join(', '),
    to: to.map(formatAddress).filter(Boolean),
    subject,
    date: time instanceof Date ? time.toISOString() : '',
    labels: labelsIn(tags),
    unread: !tags.includes('\\Seen'),
  };
}
