import { domainToASCII } from 'node:url';
import { Problem } from '../../protocol/problem.ts';
import { shorten } from '../../protocol/text.ts';

/** No quotes, % or !, with which an address can name a second destination inside itself. */
const ADDRESS = /^([\p{L}\p{M}\p{N}#$&'*+/=?^_`{|}~.-]+)@([\p{L}\p{M}\p{N}._-]+)$/u;

export interface Person {
  name: string;
  address: string;
}

/** The gate, the headers and the envelope all get their recipients from this one reading. */
export async function readRecipients(entries: readonly string[] = []): Promise<Person[]> {
  const { default: parseAddresses } = await import('nodemailer/lib/addressparser');
  return entries.flatMap((entry) => {
    const wrong = (): Problem =>
      new Problem(
        `${JSON.stringify(shorten(entry, 80))} is not a mail address. Write a@example.org or Name <a@example.org>.`,
      );
    const people = /\p{Cc}/u.test(entry.trim()) ? [] : parseAddresses(entry.trim(), { flatten: true });
    if (people.length === 0) throw wrong();
    return people.map(({ name, address }) => {
      const [, local, domain = ''] = ADDRESS.exec(address) ?? [];
      // Two addresses with only a space between them would be read as a name and an address.
      if (!domainToASCII(domain) || (name.includes('@') && !entry.includes('<'))) throw wrong();
      return { name, address: `${local}@${domainToASCII(domain)}` };
    });
  });
}
