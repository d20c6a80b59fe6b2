import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { makePlace } from '../../test/support/place.ts';
import { keychainFor } from './device-key.ts';
import { openSecrets } from './secrets.ts';

function makeKeychain() {
  const state = { entries: new Map(), locked: false };
  const reach = async () => (state.locked ? Promise.reject(new Error('locked')) : state.entries);
  const keychain = {
    get: async (name) => (await reach()).get(name),
    set: async (name, value) => void (await reach()).set(name, value),
    delete: async (name) => void (await reach()).delete(name),
  };
  return { state, open: (home) => openSecrets(home, undefined, () => keychain) };
}

test('a temporary home seals under a private file, and never reaches the keychain', async () => {
  const { home } = makePlace();
  expect(keychainFor(home)).toBeUndefined();
  await openSecrets(home).set('__proto__', 'pässword');
  const secrets = openSecrets(home);
  expect([await secrets.get('__proto__'), await secrets.get('constructor')]).toEqual(['pässword', undefined]);
  expect(await secrets.survey()).toEqual({ keptIn: 'file', readable: ['__proto__'], unreadable: [] });
  expect(readFileSync(join(home, 'secrets.json'), 'utf8')).not.toContain('pässword');
  for (const name of ['device.key', 'secrets.json']) expect(statSync(join(home, name)).mode & 0o777).toBe(0o600);
  await secrets.delete('__proto__');
  expect(await secrets.get('__proto__')).toBeUndefined();
});

test('the key goes to the keychain, and a locked keychain loses nothing', async () => {
  const { home } = makePlace();
  const { state, open } = makeKeychain();
  await Promise.all([open(home).set('a', '1'), open(home).set('b', '2')]);
  expect(state.entries.size).toBe(1);
  expect(readFileSync(join(home, 'device.key'), 'utf8')).toMatch(/^keychain:/);
  state.locked = true;
  await expect(open(home).get('a')).rejects.toThrow('Unlock it');
  await expect(open(home).set('c', '3')).rejects.toThrow('Unlock it');
  expect(await open(home).get('absent')).toBeUndefined();
  state.locked = false;
  expect(await open(home).survey()).toMatchObject({ keptIn: 'keychain', readable: ['a', 'b'] });
});

test('without a working keychain the key goes to a file', async () => {
  const { home } = makePlace();
  const { state, open } = makeKeychain();
  state.locked = true;
  await open(home).set('a', '1');
  expect(await open(home).survey()).toMatchObject({ keptIn: 'file', readable: ['a'] });
});

test('damage gives a clear error, and connecting again mends it', async () => {
  const { home } = makePlace();
  const path = join(home, 'secrets.json');
  await openSecrets(home).set('a', '1');
  const { a } = JSON.parse(readFileSync(path, 'utf8'));
  writeFileSync(path, JSON.stringify({ a, copied: a, cut: a.slice(0, 8) }));
  expect((await openSecrets(home).survey()).unreadable).toEqual(['copied', 'cut']);
  rmSync(join(home, 'device.key'));
  await expect(openSecrets(home).get('a')).rejects.toThrow('cannot be unsealed');
  writeFileSync(path, '{"a": "');
  writeFileSync(join(home, 'device.key'), 'short');
  await expect(openSecrets(home).get('a')).rejects.toThrow('is damaged');
  await openSecrets(home).set('a', '2');
  expect(await openSecrets(home).get('a')).toBe('2');
  expect(readdirSync(home).filter((name) => name.startsWith('damaged-'))).toHaveLength(2);
});

test('processes that write at once lose no secret', async () => {
  const { home, env } = makePlace();
  const program = `const { openSecrets } = await import(${JSON.stringify(import.meta.resolve('./secrets.ts'))});
    for (let n = 0; n < 15; n++) await openSecrets(process.env.WHELK_HOME).set(process.pid + '-' + n, 'x');`;
  await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, ['-e', program], { env })));
  expect((await openSecrets(home).survey()).readable).toHaveLength(45);
});
