import type { Finding } from '../protocol/health.ts';
import { messageOf, NotFound, UsageProblem } from '../protocol/problem.ts';
import { MailAccount, mailAccountsOf } from '../protocol/settings/mail.ts';
import { counted } from '../protocol/text.ts';
import type { Store } from '../store/store.ts';
import { openLines } from '../tools/mail/account.ts';
import { SIGN_IN_FAILED } from '../tools/mail/failures.ts';
import { canHoldMail } from '../tools/mail/folders.ts';
import type { Imap } from '../tools/mail/imap.ts';
import { type Keys, secretName } from '../tools/mail/sign-in.ts';
import { providerOf } from './mail-providers.ts';

async function describeMailbox({ client, must, select, isGmail }: Imap): Promise<string> {
  const folders = (await must(client.list())).filter(canHoldMail);
  const inbox = await select('INBOX');
  const keepsLabels = isGmail || (inbox?.permanentFlags?.has('\\*') ?? true);
  const text = `${counted(folders.length, 'folder')}, ${counted(inbox?.exists ?? 0, 'message')} in the inbox.`;
  return keepsLabels ? text : `${text} This server keeps no labels.`;
}

/** Signs in to each of the account's servers. It changes and sends nothing. */
export async function testMail(account: MailAccount, keys: Keys, signal?: AbortSignal): Promise<Finding[]> {
  const lines = openLines(account, keys);
  const finding = (name: string, test: Promise<string>): Promise<Finding> =>
    test.then(
      (text) => ({ name, status: 'ok', text: `${account.address}: ${text}` }),
      (error: unknown) => ({ name, status: 'problem', text: messageOf(error) }),
    );
  const cannotSend: Finding = { name: 'Sending mail', status: 'off', text: `${account.address} has no SMTP server.` };
  const sending = lines.smtp?.ask({ signal }, async () => `${account.smtp?.host} is ready.`);
  return Promise.all([
    finding('Mail', lines.imap.ask({ signal }, describeMailbox)),
    sending ? finding('Sending mail', sending) : cannotSend,
  ]).finally(lines.close);
}

/** Throws a `UsageProblem` that names what is wrong. */
export function readAccount(given: unknown): MailAccount {
  const { data: account, error } = MailAccount.safeParse(given);
  if (!account)
    throw new UsageProblem(error.issues.map(({ path, message }) => `${path.join('.')}: ${message}.`).join(' '));
  const provider = providerOf(account.address, account.imap.host);
  if (provider?.needsToken && !account.imap.tokenCommand) throw new UsageProblem(provider.notice);
  return account;
}

/** The secrets that the account needs from the sealed store. */
function sealedNames(account: MailAccount): string[] {
  if (account.imap.passwordEnv || account.imap.tokenCommand) return [];
  const servers = account.smtp ? [account.imap, account.smtp] : [account.imap];
  return servers.filter((one) => !one.passwordEnv && !one.tokenCommand).map((one) => secretName(account, one));
}

/** Replaces or removes the account of that address, and forgets the passwords that no account needs any longer. */
async function putAccount(store: Store, address: string, account: MailAccount | undefined): Promise<void> {
  const before = store.settings.refresh();
  const isIt = (one?: MailAccount): boolean => one?.address.toLowerCase() === address.toLowerCase();
  const index = before.mailAccounts.findIndex(isIt);
  if (!account && index < 0 && !isIt(before.mail)) throw new NotFound(`There is no mail account ${address}.`);
  const further = index >= 0 ? index : before.mailAccounts.length;
  const isMain = isIt(before.mail) || (index < 0 && !before.mail);
  const after = store.settings.set(isMain ? ['mail'] : ['mailAccounts', further], account);
  const needed = mailAccountsOf(after).flatMap(sealedNames);
  for (const name of mailAccountsOf(before).flatMap(sealedNames)) {
    if (!needed.includes(name)) await store.secrets.delete(name);
  }
}

/** Tests the account, and only if all of it works, seals the password and writes the settings. */
export async function connectMail(
  store: Store,
  given: { account: unknown; password?: string },
  signal?: AbortSignal,
): Promise<{ saved: boolean; findings: Finding[] }> {
  const [account, { password }] = [readAccount(given.account), given];
  const names = sealedNames(account);
  if (names.length > 0 && !password) throw new UsageProblem('The password is empty.');
  const findings = await testMail(account, { ...store, secrets: { get: async () => password }, isTrial: true }, signal);
  // A password may really end in a space, so none is trimmed.
  if (password !== password?.trim() && findings.some(({ text }) => text.startsWith(SIGN_IN_FAILED))) {
    findings.push({
      name: 'Mail',
      status: 'problem',
      text: 'The password begins or ends with a space. Is that meant?',
    });
  }
  if (findings.some(({ status }) => status === 'problem')) return { saved: false, findings };
  for (const name of names) await store.secrets.set(name, password ?? '');
  await putAccount(store, account.address, account);
  return { saved: true, findings };
}

export const disconnectMail = (store: Store, address: string): Promise<void> => putAccount(store, address, undefined);
