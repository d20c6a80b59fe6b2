import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { freePort, MAIL_PASSWORD, needsDovecot, startDovecot } from '../support/dovecot.ts';
import { makeMailbox } from '../support/mailbox.ts';
import { makePlace } from '../support/place.ts';
import { startSmtp } from '../support/smtp.ts';
import { homeHolds, started } from './mail-place.ts';

describe(...needsDovecot('connecting mail'), () => {
  test('connect tests an account before it saves it, and tools reach each account', async () => {
    const [first, second] = [makeMailbox(2), makeMailbox(5)].map((messages) => started(startDovecot({ messages })));
    const smtp = await started(startSmtp({ password: MAIL_PASSWORD }));
    const place = makePlace();
    const connect = (address, port, stdin, ...more) =>
      place.whelk(['connect', 'mail', '--address', address, '--user', 'me', '--imap', `127.0.0.1:${port}`, ...more], {
        stdin,
      });
    const plain = ['--tls', 'none', '--smtp', `127.0.0.1:${smtp.port}`];
    const { port } = await first;
    const failures = await Promise.all([
      connect('a@example.org', port, 'wrong', ...plain),
      connect('a@example.org', await freePort(), 'x', ...plain),
      connect('a@example.org', port, 'x', '--tls', 'starttls'),
      connect('a@example.org', port, 'x'),
      place.run('await tools.MailSearch({})'),
    ]);
    expect(failures.map(({ stderr, run }) => run?.result ?? stderr)).toEqual(
      [
        /IMAP.*refused the password.*SMTP.*refused/s,
        /nothing is listening/,
        /not offer STARTTLS/,
        /not speak TLS/,
        /connect mail/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(existsSync(join(place.home, 'secrets.json'))).toBe(false);

    expect((await connect('a@example.org', port, `${MAIL_PASSWORD}\r\n`, ...plain)).status).toBe(0);
    expect((await connect('b@example.org', (await second).port, MAIL_PASSWORD, ...plain)).status).toBe(0);
    const script = `const totals = [(await tools.MailSearch({})).total];
      const { total, messages } = await tools.MailSearch({ account: 'b@example.org' });
      await tools.MailSend({ to: ['b@example.org'], subject: 'Re', text: 'x', inReplyTo: messages[0].id });
      return [...totals, total];`;
    expect((await place.run(script, ['--mode', 'full'])).value).toEqual([2, 5]);
    expect(smtp.messages).toMatchObject([{ from: 'b@example.org' }]);
    expect(homeHolds(place.home, MAIL_PASSWORD)).toBe(false);
    expect((await place.whelk(['connect', 'mail', '--remove', 'a@example.org'])).status).toBe(0);
    const { stdout } = await place.whelk(['doctor']);
    expect(stdout).toMatch(/b@example.org: 6 folders, 5 messages.*device key is in a file/s);
    expect(stdout).not.toContain('a@example.org');
  });
});
