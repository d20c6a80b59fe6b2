import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type Seed, startDovecot } from '../support/dovecot.ts';
import { makePlace } from '../support/place.ts';
import { startRelay } from '../support/relay.ts';
import { type SmtpOptions, startSmtp } from '../support/smtp.ts';

export async function started<Server extends { stop(): Promise<void> }>(starting: Promise<Server>) {
  const server = await starting;
  onTestFinished(server.stop);
  return server;
}

/** A place whose account is a Dovecot, reached through a relay, and an SMTP server. */
export async function makeMailPlace(messages: Seed[], smtpOptions: SmtpOptions = {}) {
  const dovecot = await started(startDovecot({ messages }));
  const [relay, smtp] = [await started(startRelay(dovecot.port)), await started(startSmtp(smtpOptions))];
  const mail = { ...dovecot.account, imap: { ...dovecot.account.imap, port: relay.port }, smtp: smtp.settings };
  const place = makePlace({ settings: { mail }, env: dovecot.env, files: { 'note.txt': 'A note' } });
  const state = async () => (await dovecot.list()).map(({ messageId, seen, labels }) => ({ messageId, seen, labels }));
  return { dovecot, relay, smtp, place, state };
}

export function homeHolds(home: string, text: string) {
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.some(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(text));
}
