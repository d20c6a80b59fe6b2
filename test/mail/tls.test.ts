import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MAIL_ADDRESS, MAIL_PASSWORD, startDovecot } from '../support/dovecot.ts';
import { makeMailbox } from '../support/mailbox.ts';
import { needs } from '../support/needs.ts';
import { makePlace } from '../support/place.ts';
import { startSmtp } from '../support/smtp.ts';
import { started } from './mail-place.ts';

function makeCertificate(folder) {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  return { path: cert, certificate: { key: readFileSync(key), cert: readFileSync(cert) } };
}

async function behindTls(port, certificate) {
  const server = createServer(certificate, (near) => pipeline(near, connect(port, '127.0.0.1'), near, () => {}));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

describe(...needs('mail over TLS', ['dovecot', 'openssl'], 'sudo apt install dovecot-imapd openssl'), () => {
  test('TLS and STARTTLS work with a trusted certificate, and with no other', async () => {
    const dovecot = await started(startDovecot({ messages: makeMailbox(2) }));
    const place = makePlace({ env: dovecot.env });
    const { path, certificate } = makeCertificate(place.root);
    const smtp = await started(startSmtp({ password: MAIL_PASSWORD, certificate }));
    const imap = { ...dovecot.account.imap, port: await behindTls(dovecot.port, certificate), tls: 'implicit' };
    place.configure({ mail: { address: MAIL_ADDRESS, imap, smtp: { ...smtp.settings, tls: 'starttls' } } });
    const script = `
      const calls = [tools.MailSearch({}), tools.MailSend({ to: '${MAIL_ADDRESS}', subject: 'Hi', text: '' })];
      return (await Promise.allSettled(calls)).map(({ reason }) => reason?.message ?? 'done');`;

    expect((await place.run(script, ['--mode', 'auto'])).value).toEqual([
      expect.stringMatching(/IMAP.*certificate is not trusted/),
      expect.stringMatching(/SMTP.*certificate is not trusted/),
    ]);
    const trusting = await place.run(script, ['--mode', 'auto'], { env: { NODE_EXTRA_CA_CERTS: path } });
    expect([trusting.value, smtp.messages.length]).toEqual([['done', 'done'], 1]);
  });
});
