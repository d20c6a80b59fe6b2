import { expect, test } from 'vitest';
import { readAccount } from './mail.ts';
import { providerOf } from './mail-providers.ts';

test('a provider is known by its host, or else by the address', () => {
  const ids = [['A@GMail.com'], ['a@hotmail.co.uk'], ['a@firm.example', 'outlook.office365.com']];
  expect(ids.map((given) => providerOf(...given)?.id)).toEqual(['gmail', 'outlook', 'microsoft365']);
  for (const given of [['a@gmail.com.example'], ['a@live.example.org'], ['a@gmail.com', '127.0.0.1']]) {
    expect(providerOf(...given)).toBeUndefined();
  }
});

test('a Microsoft account without a token command is turned down before any password', () => {
  const imap = { host: 'outlook.office365.com' };
  expect(() => readAccount({ address: 'a@outlook.com', imap })).toThrow('need OAuth');
  expect(readAccount({ address: 'a@outlook.com', imap: { ...imap, tokenCommand: 'x' } }).imap.tokenCommand).toBe('x');
});

test('only a server on this computer may go without TLS', () => {
  const read = (host) => readAccount({ address: 'a@example.org', imap: { host, tls: 'none' } });
  for (const host of ['localhost', '127.0.0.2', '::1']) expect(read(host).imap.host).toBe(host);
  for (const host of ['mail.example.org', '127.0.0.1.example.org']) expect(() => read(host)).toThrow('in the clear');
});
