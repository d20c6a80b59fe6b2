// These judge addresses as text. Nothing here looks up a name or opens a connection.
import { expect, test } from 'vitest';
import { guardedLookup, isListed, isPublic } from './address.ts';

test('only addresses on the open internet are public', () => {
  const open = ['93.184.215.14', '172.32.0.1', '2606:2800:21f::1', '::ffff:93.184.215.14', '64:ff9b::5db8:d70e'];
  const closed = [
    ...['0.0.0.0', '127.9.9.9', '10.0.0.1', '172.16.0.1', '192.168.1.1', '169.254.1.1', '100.64.0.1', '224.0.0.1'],
    ...['255.255.255.255', '198.18.0.1', '::', '::1', 'fe80::1', 'fe80::1%eth0', 'fd00::1', 'ff02::1'],
    ...['::ffff:10.0.0.1', '::10.0.0.1', '64:ff9b::a00:1', '2002:a00:1::', '2001::1', 'printer', ''],
  ];
  expect([...open, ...closed].filter(isPublic)).toEqual(open);
});

test('a private address written out is refused before there is a socket', () => {
  const url = new URL('http://192.168.1.1/');
  expect(() => guardedLookup(url, [])).toThrow('add "192.168.1.1:80" to web.allowHosts');
  expect(guardedLookup(url, ['192.168.1.1:80'])).toBeTypeOf('function');
});

test.each([
  ['nas.local', 'http://nas.local:5000/', true],
  [' https://NAS.local./ ', 'https://nas.local/', true],
  ['nas.local:443', 'https://nas.local/', true],
  ['nas.local:443', 'http://nas.local/', false],
  ['nas.local', 'http://nas.local.example/', false],
  ['local', 'http://nas.local/', false],
  ['::1', 'http://[::1]:8080/', true],
  ['[::1]:8080', 'http://[0::1]:8080/', true],
  ['[::1]:8080', 'http://[::1]:8081/', false],
  ['', 'http://nas.local/', false],
])('the entry "%s" and %s: %s', (entry, url, listed) => {
  expect(isListed([entry], new URL(url))).toBe(listed);
});
