import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { freePort, MAIL_ADDRESS, MAIL_PASSWORD, needsDovecot, startDovecot } from '../support/dovecot.ts';
import { makeMailbox } from '../support/mailbox.ts';
import { makePlace } from '../support/place.ts';
import { startSmtp } from '../support/smtp.ts';
import { homeHolds, makeMailPlace, started } from './mail-place.ts';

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
      connect('a@example.org', port, `${MAIL_PASSWORD} `, ...plain),
      connect('a@example.org', await freePort(), 'x', ...plain),
      connect('a@example.org', port, 'x', '--tls', 'starttls'),
      connect('a@example.org', port, 'x'),
      place.run('await tools.MailSearch({})'),
    ]);
    expect(failures.map(({ stderr, run }) => run?.result ?? stderr)).toEqual(
      [
        /IMAP.*refused the password.*SMTP.*refused.*ends with a space/s,
        /nothing is listening/,
        /not offer STARTTLS/,
        /not speak TLS/,
        /connect mail/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(existsSync(join(place.home, 'secrets.json'))).toBe(false);

    const connected = await connect('a@example.org', port, `${MAIL_PASSWORD}\r\n \r\n`, ...plain);
    expect([connected.status, connected.stdout]).toEqual([0, expect.stringContaining('6 folders, 2 messages')]);
    expect((await connect('b@example.org', (await second).port, MAIL_PASSWORD, ...plain)).status).toBe(0);
    const script = `const totals = [(await tools.MailSearch({})).total];
      const { total, messages } = await tools.MailSearch({ account: 'b@example.org' });
      await tools.MailSend({ to: ['b@example.org'], subject: 'Re', text: 'x', inReplyTo: messages[0].id });
      const across = tools.MailMove({ id: messages[0].id, to: 'Archive', account: 'a@example.org' });
      return [...totals, total, await across.catch(String)];`;
    const { value } = await place.run(script, ['--mode', 'full']);
    expect(value).toEqual([2, 5, expect.stringContaining('to another account')]);
    expect(smtp.messages).toMatchObject([{ from: 'b@example.org' }]);
    expect(homeHolds(place.home, MAIL_PASSWORD)).toBe(false);
    expect((await place.whelk(['connect', 'mail', '--remove', 'a@example.org'])).status).toBe(0);
    expect(readFileSync(join(place.home, 'config.json'), 'utf8').match(/\w@example.org/g)).toEqual(['b@example.org']);
  });

  test('a sealed password appears in no event, output, error or file, even if the server repeats it', async () => {
    const { place, relay } = await makeMailPlace(makeMailbox(1));
    const server = ['--user', 'me', '--imap', `127.0.0.1:${relay.port}`, '--tls', 'none'];
    const connected = await place.whelk(['connect', 'mail', '--address', MAIL_ADDRESS, ...server], {
      stdin: MAIL_PASSWORD,
    });
    const forms = [MAIL_PASSWORD, btoa(`\0me\0${MAIL_PASSWORD}`)];
    const refusing = (what) => ({
      command: (line) => line,
      reply: (line) => line.replace(what, `$1 NO Not with ${forms.join(' or ')}`),
    });
    const script = `
      const calls = [tools.MailSearch({}), tools.Read({ file_path: ${JSON.stringify(`${place.home}/device.key`)} })];
      return (await Promise.allSettled(calls)).map(({ reason }) => reason.message);`;
    const env = { MAIL_PASSWORD: '' };

    relay.options.rewrite = refusing(/^(\w+) OK .*Logged in/);
    const [atSignIn, doctor] = [
      await place.run(script, ['--mode', 'full'], { env }),
      await place.whelk(['doctor'], { env }),
    ];
    expect(atSignIn.value).toEqual([expect.stringContaining('Not with *** or ***'), expect.stringContaining('Whelk')]);
    expect(doctor.stdout).toMatch(/Not with \*{3} or \*{3}.*device key is in a file/s);
    relay.options.rewrite = refusing(/^(\w+) OK .*Select completed.*/);
    const later = await place.run(script, ['--mode', 'full'], { env });
    expect(later.value[0]).toContain('Not with *** or ***');

    const said = [connected, atSignIn, doctor, later].map(({ stdout, stderr }) => stdout + stderr).join();
    expect(readFileSync(join(place.home, 'secrets.json'), 'utf8')).toContain('mail:me:127.0.0.1');
    expect(forms.filter((form) => said.includes(form) || homeHolds(place.home, form))).toEqual([]);
  });
});
