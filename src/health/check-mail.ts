import { testMail } from '../connect/mail.ts';
import { mailAccountsOf } from '../protocol/settings/mail.ts';
import type { Check } from './checks.ts';

export const check: Check = async ({ store }, signal) => {
  const accounts = mailAccountsOf(store.settings.current());
  if (accounts.length === 0) {
    return [{ name: 'Mail', status: 'off', text: 'No account is connected.', fix: 'Run `whelk connect mail`.' }];
  }
  return (await Promise.all(accounts.map((account) => testMail(account, store, signal)))).flat();
};
