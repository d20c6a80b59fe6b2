import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort, MAIL_PASSWORD, needsDovecot, startDovecot } from '../support/dovecot.ts';
import { makeMailbox, makePdf } from '../support/mailbox.ts';
import { makePlace } from '../support/place.ts';
import { startRelay } from '../support/relay.ts';
import { startSmtp } from '../support/smtp.ts';

async function started(starting) {
  const server = await starting;
  onTestFinished(server.stop);
  return server;
}

async function setUp(messages, smtpOptions = {}) {
  const dovecot = await started(startDovecot({ messages }));
  const [relay, smtp] = [await started(startRelay(dovecot.port)), await started(startSmtp(smtpOptions))];
  const mail = { ...dovecot.account, imap: { ...dovecot.account.imap, port: relay.port }, smtp: smtp.settings };
  const place = makePlace({ settings: { mail }, env: dovecot.env, files: { 'note.txt': 'A note' } });
  const state = async () => (await dovecot.list()).map(({ messageId, seen, labels }) => ({ messageId, seen, labels }));
  return { dovecot, relay, smtp, place, state };
}

const tagged = (messages) =>
  messages.map(({ messageId, seen, labels, invoice }) => ({
    ...{ messageId, seen },
    labels: [...new Set([...labels, ...(invoice ? ['invoice'] : [])])].sort(),
  }));

function homeHolds(home, text) {
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.some(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(text));
}

const TAG = ['run', 'tag-invoices', '--json'];

describe(...needsDovecot('mail'), () => {
  test('one run labels exactly the invoices of 300 mails, and Undo removes only its own labels', async () => {
    const messages = makeMailbox();
    messages[0].labels.push('invoice');
    const { place, state } = await setUp(messages);
    const start = await state();
    const { status, run, questions, events } = await place.whelk([...TAG, '--mode', 'auto']);
    expect([status, questions, run.changes]).toEqual([0, [], 46]);
    expect(run.headline).toBe('Labelled 46 invoices among 300 messages; 1 had the label already');
    expect(events.filter(({ type }) => type === 'chat.marked').map(({ mark }) => mark)).toEqual(['outside', 'private']);
    expect(await state()).toEqual(tagged(messages));
    expect((await place.whelk(['undo', '--yes'])).status).toBe(0);
    expect(await state()).toEqual(start);
  });

  test('a rehearsal asks once about 47 labels, and an unticked one does not happen', async () => {
    const messages = makeMailbox();
    const { place, state } = await setUp(messages);
    const start = await state();
    const running = place.start([...TAG, '--rehearse'], { answer: () => undefined });
    const plan = await running.event(({ type }) => type === 'question.asked');
    expect(plan.rows).toHaveLength(47);
    expect(await state()).toEqual(start);
    const skipped = plan.rows.find(({ summary }) => summary.includes(messages[0].subject));
    running.reply(plan, { answer: 'allow', skip: [skipped.step] });
    running.child.stdin.end();
    expect((await running.ended).questions).toHaveLength(1);
    expect(await state()).toEqual(tagged(messages.with(0, { ...messages[0], invoice: false })));
  });

  test('every changing tool is planned, made and undone, except the send', async () => {
    const { place, state, smtp, dovecot } = await setUp(makeMailbox(30));
    const start = await state();
    const script = `
      const [{ id, from }] = (await tools.MailSearch({ subject: 'Documents for March' })).messages;
      await tools.MailLabel({ id, add: ['paid'] });
      const moved = await tools.MailMove({ id, to: 'Archive' });
      const { mailbox, labels, attachments } = await tools.MailRead(moved);
      await tools.MailLabel({ ...moved, add: [mailbox + '-' + labels] });
      await tools.MailSaveAttachment({ ...moved, index: 0, file_path: attachments[0].name });
      await tools.MailDraft({ to: [from], subject: 'Thanks', text: 'Paid.', inReplyTo: id });
      await tools.MailSend({ to: from, subject: 'Copy', text: '', attachments: [attachments[0].name, 'note.txt'] });
      return [attachments[0].name];`;
    const { value, questions, run } = await place.run(script, ['--rehearse'], { answer: () => 'allow' });
    expect([questions.length, questions[0].rows.length, run.changes]).toEqual([1, 6, 6]);
    expect(readFileSync(join(place.work, ...value))).toEqual(makePdf('Invoice 1026'));
    expect(await dovecot.list('Archive')).toMatchObject([{ labels: ['Archive-paid', 'paid'] }]);
    expect(smtp.messages).toMatchObject([{ to: ['billing@shop1.example'], raw: expect.stringContaining('note.txt') }]);

    const undone = await place.whelk(['undo', '--yes']);
    expect(undone.stdout + undone.stderr).toContain('cannot be taken back');
    expect(await state()).toEqual(expect.arrayContaining(start));
    expect([await dovecot.list('Archive'), await dovecot.list('Drafts')]).toEqual([[], []]);
    expect(existsSync(join(place.work, ...value))).toBe(false);
    await place.whelk(['redo', '--yes']);
    expect(await dovecot.list('Archive')).toMatchObject([{ labels: ['Archive-paid', 'paid'] }]);
    expect([(await dovecot.list('Drafts')).length, smtp.messages.length]).toEqual([1, 1]);
  });

  test('a wrong password and a dropped connection give clear errors, and lose nothing', async () => {
    const messages = makeMailbox(60);
    const { place, relay, state } = await setUp(messages);
    const start = await state();
    const wrong = await place.whelk([...TAG, '--mode', 'auto'], { env: { MAIL_PASSWORD: 'not-the-password' } });
    expect([wrong.status, wrong.run.result]).toEqual([1, expect.stringContaining('refused the password of me')]);
    expect(wrong.stdout + wrong.stderr).not.toContain('not-the-password');

    relay.options.fault = (line) => (/UID STORE/.test(line) && relay.count(/UID STORE/) > 1 ? 'dropReply' : undefined);
    const dropped = await place.whelk([...TAG, '--mode', 'auto']);
    expect([dropped.status, dropped.run.result]).toEqual([1, expect.stringMatching(/IMAP server \S+ was lost/)]);
    expect(await state()).not.toEqual(start);
    relay.options.fault = undefined;
    await place.whelk(['undo', '--yes']);
    expect(await state()).toEqual(start);
    expect(['not-the-password', MAIL_PASSWORD].filter((secret) => homeHolds(place.home, secret))).toEqual([]);
  });

  test('a move that a crash cut off is settled, and can be undone', async () => {
    const { place, relay, dovecot } = await setUp(makeMailbox(3));
    const script = `const { id } = (await tools.MailSearch({})).messages[0];
      await tools.MailLabel({ id, add: ['x'] });
      await tools.MailMove({ id, to: 'Trash' });`;
    const running = place.startScript(script, ['--mode', 'auto']);
    relay.options.fault = (line) => (/UID MOVE/.test(line) && running.child.kill('SIGKILL') ? 'hang' : undefined);
    await running.ended;
    relay.options.fault = undefined;
    // The server carries out the command that the dead process had sent.
    await dovecot.withClient(async (client) => {
      await client.mailboxOpen('INBOX');
      await client.messageMove('3', 'Trash', { uid: true });
    });
    expect((await place.whelk(['undo', '--yes'])).status).toBe(0);
    expect((await dovecot.list()).map(({ labels }) => labels)).toEqual([['work'], [], []]);
  });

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
