import { expect, test } from 'vitest';
import { makeMail } from '../../../test/support/mailbox.ts';
import { parseMail } from './parse.ts';

test('an HTML-only mail reads as its words, cells and links', async () => {
  const html = `<title>T</title><style>p{}</style><p>Dear\n  <b>An</b>n,<br>5&nbsp;&lt; 6</p>
    <table><tr><td>Total</td> <td>&euro;4</td></tr></table><a href="https://example.org/pay">Pay</a>`;
  const { text } = await parseMail(makeMail({ subject: 'x', html }));
  expect(text).toBe('Dear Ann,\n5 < 6\nTotal\t€4\nPay (https://example.org/pay)');
});

test("an attachment's name is one plain file name", async () => {
  const names = ['../../.bashrc', 'a\\b\n.pdf', '..', 'Rechnung März.pdf'].map(async (name) => {
    const attachment = { name, mime: 'application/pdf', bytes: new Uint8Array([1]) };
    return (await parseMail(makeMail({ subject: 'x', attachment }))).attachments[0].name;
  });
  expect(await Promise.all(names)).toEqual(['_.._.bashrc', 'a_b .pdf', 'attachment-0', 'Rechnung März.pdf']);
});

test('the words are found behind a stub of plain text, and behind a wrong boundary', async () => {
  const html = 'Your invoice 1042 comes to 84.20 EUR, which is due by 31 March.';
  const read = async (boundary, plain) => {
    const head = [`Content-Type: multipart/alternative; boundary="${boundary}"`, ''];
    const parts = ['--b', '', plain, '--b', 'Content-Type: text/html', '', `<p>${html}</p>`, '--b--'];
    return (await parseMail(Buffer.from([...head, ...parts].join('\r\n')))).text.trim();
  };
  expect(await read('b', 'View this in HTML.')).toBe(html);
  expect(await read('b', 'Invoice 1042: 84.20 EUR, due by 31 March.')).toBe(
    'Invoice 1042: 84.20 EUR, due by 31 March.',
  );
  expect(await read('other', 'Plain words')).toContain('Plain words');
});

test('a mail that never closes its tags keeps every word', async () => {
  const html = '<font size=2>word<br><b><style>p{}</style>'.repeat(2000);
  const { text } = await parseMail(Buffer.from(`Content-Type: text/html\r\n\r\n${html}`));
  expect(text).toBe('word\n'.repeat(2000).trim());
});
