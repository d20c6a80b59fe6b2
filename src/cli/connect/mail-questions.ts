import { MAIL_PROVIDERS, providerOf } from '../../health/mail-providers.ts';
import { Problem } from '../../protocol/problem.ts';
import { isLoopbackHost, MailAccount, type MailServer } from '../../protocol/settings/mail.ts';
import { isUsualPort } from '../../tools/mail/sign-in.ts';
import type { Door } from '../door.ts';

/** The flags of `whelk connect mail`. */
export interface MailOptions {
  address?: string;
  name?: string;
  provider?: string;
  imap?: string;
  smtp?: string | false;
  tls?: MailServer['tls'];
  imapTls?: MailServer['tls'];
  smtpTls?: MailServer['tls'];
  user?: string;
  passwordStdin?: boolean;
  passwordEnv?: string;
  tokenCommand?: string;
  remove?: string;
  json?: boolean;
}

/** The person left a question with Escape or Ctrl-C. */
export class Cancelled extends Problem {}

async function answer(asked: Promise<string | symbol | undefined>): Promise<string> {
  const value = await asked;
  if (typeof value === 'symbol') throw new Cancelled('Nothing was saved.');
  return value ?? '';
}

const required = (value: string | undefined): string | undefined => (value?.trim() ? undefined : 'This is needed.');

export async function askForPassword(signal: AbortSignal): Promise<string> {
  const { password } = await import('@clack/prompts');
  return answer(password({ message: 'Password or app password', validate: required, output: process.stderr, signal }));
}

export async function askToRetype(signal: AbortSignal): Promise<boolean> {
  const { confirm } = await import('@clack/prompts');
  return (await confirm({ message: 'Try another password?', output: process.stderr, signal })) === true;
}

/** Only the usual ports tell how the connection is secured. */
async function askForTls(server: string | false | undefined, signal: AbortSignal): Promise<MailServer['tls']> {
  const [, host = '', port] = /^\[?(.*?)\]?:(\d+)$/.exec(server || '') ?? [];
  if (!port || isUsualPort(Number(port))) return undefined;
  const { select } = await import('@clack/prompts');
  const options = [
    { value: 'starttls', label: 'STARTTLS' },
    { value: 'implicit', label: 'SSL/TLS' },
    ...(isLoopbackHost(host) ? [{ value: 'none', label: 'Not at all, since it is on this computer' }] : []),
  ];
  const asked = select({ message: `How is ${server} secured?`, options, output: process.stderr, signal });
  return (await answer(asked)) as MailServer['tls'];
}

/** Asks for what the flags left open, except the password. */
export async function askForMail(given: MailOptions, { signal, say }: Door): Promise<MailOptions> {
  const prompts = await import('@clack/prompts');
  const io = { output: process.stderr, signal };
  const text = async (message: string, more: Partial<Parameters<typeof prompts.text>[0]> = {}): Promise<string> =>
    (await answer(prompts.text({ message, ...io, ...more }))).trim();

  const options = { ...given };
  options.address = await text('Your mail address', {
    validate: (value) =>
      MailAccount.shape.address.safeParse(value).success ? undefined : 'Write it like me@example.org.',
  });
  if (!options.imap) {
    const choices = [...MAIL_PROVIDERS, { id: '', name: 'Someone else' }].map(({ id, name }) => ({
      value: id,
      label: name,
    }));
    options.provider ??=
      providerOf(options.address)?.id ??
      (await answer(prompts.select({ message: 'Who hosts this mail?', options: choices, initialValue: '', ...io })));
  }
  if (!options.provider) {
    options.imap ??= await text('IMAP server, as host or host:port', { validate: required });
    options.imapTls ??= options.tls ?? (await askForTls(options.imap, signal));
    options.smtp ??= (await text('SMTP server, as host or host:port (leave empty to never send)')) || false;
    options.smtpTls ??= options.tls ?? (await askForTls(options.smtp, signal));
    options.user ??= (await text('User name (leave empty if it is the address)')) || undefined;
  }
  const provider =
    MAIL_PROVIDERS.find(({ id }) => id === options.provider) ??
    providerOf(options.address, options.imap?.split(':')[0]);
  if (provider?.needsToken && !options.tokenCommand) {
    say(provider.notice);
    options.tokenCommand = await text('A command that prints your access token', { validate: required });
  }
  return options;
}
