import type { Email } from 'postal-mime';
import { messageOf, Problem } from '../../protocol/problem.ts';
import { MAX_MAIL_BYTES } from './fetch.ts';

export interface Attachment {
  name: string;
  mime: string;
  bytes: Uint8Array;
}

export interface Parsed {
  email: Email;
  text: string;
  attachments: Attachment[];
}

/** The sender chose the name, and scripts build paths from it, so it is made one plain file name. */
function safeName(name: string | null, index: number): string {
  const plain = (name ?? '').replace(/[\p{Cc}\p{Bidi_Control}/\\:*?"<>|]+/gu, '_').replace(/^[.\s]+/, '');
  return plain.trim() || `attachment-${index}`;
}

async function readMime(raw: Uint8Array): Promise<Email> {
  if (raw.length > MAX_MAIL_BYTES) {
    throw new Problem(`This mail is over ${MAX_MAIL_BYTES / 2 ** 20} MB, which is more than Whelk reads.`);
  }
  const { default: PostalMime } = await import('postal-mime');
  try {
    return await PostalMime.parse(raw);
  } catch (error) {
    throw new Problem(`This mail is too malformed to read: ${messageOf(error)}.`);
  }
}

export async function parseMail(raw: Uint8Array): Promise<Parsed> {
  const email = await readMime(raw);
  const { text = '', html } = email;
  return {
    email,
    text: text.trim() === '' && html ? (await import('./html-text.ts')).htmlToText(html) : text,
    attachments: email.attachments.map(({ filename, mimeType, content }, index) => ({
      name: safeName(filename, index),
      mime: mimeType,
      bytes: typeof content === 'string' ? Buffer.from(content) : new Uint8Array(content),
    })),
  };
}
