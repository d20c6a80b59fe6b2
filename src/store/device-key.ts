import { randomBytes, randomUUID } from 'node:crypto';
import { tmpdir, userInfo } from 'node:os';
import { isAbsolute, join, relative } from 'node:path';
import type { AsyncEntry } from '@napi-rs/keyring';
import { messageOf, Problem } from '../protocol/problem.ts';
import { tryLock } from './lock.ts';
import { readIfThere, replaceFile } from './own-files.ts';

const KEY_BYTES = 32;
/** Long enough for a person to unlock the keychain. */
const KEYCHAIN_MS = 60_000;
const LOCK_MS = 10_000;
/** `device.key` holds either the key itself or this, which names its entry in the keychain. */
const POINTER = /^keychain:([0-9a-f-]{36})\s*$/;

export interface Keychain {
  get(entry: string): Promise<string | undefined>;
  set(entry: string, value: string): Promise<void>;
  delete(entry: string): Promise<void>;
}

export interface DeviceKey {
  bytes: Buffer;
  keptIn: 'keychain' | 'file';
}

async function inKeychain<Value>(name: string, act: (entry: AsyncEntry) => Promise<Value>): Promise<Value> {
  const { AsyncEntry } = await import('@napi-rs/keyring');
  // Left to choose, Linux falls back to the kernel's keyring, which a reboot empties.
  const entry = new AsyncEntry('Whelk', name, { linux: { store: 'secret-service' } });
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(late.reject, KEYCHAIN_MS, new Error('it did not answer'));
  return Promise.race([act(entry), late.promise]).finally(() => clearTimeout(timer));
}

const OS_KEYCHAIN: Keychain = {
  get: async (name) => (await inKeychain(name, (entry) => entry.getPassword())) ?? undefined,
  set: (name, value) => inKeychain(name, (entry) => entry.setPassword(value)),
  delete: async (name) => void (await inKeychain(name, (entry) => entry.deleteCredential())),
};

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !way.startsWith('..') && !isAbsolute(way);
}

/**
 * The keychain belongs to the OS account, whatever HOME says. A home that is temporary, or outside that account's own
 * folder, would leave an entry behind in it or be of no use on another computer, so it keeps its key in a file.
 */
export function keychainFor(home: string): Keychain | undefined {
  try {
    return isInside(userInfo().homedir, home) && !isInside(tmpdir(), home) ? OS_KEYCHAIN : undefined;
  } catch {
    return undefined;
  }
}

/** Runs `work` while no other process changes the device key or a sealed store. */
export function withSecretsLock<Value>(home: string, work: () => Value): Value {
  const lock = tryLock(join(home, 'secrets.lock'), LOCK_MS);
  if (!lock) throw new Problem('Another Whelk process is changing the stored secrets. Try again.');
  try {
    return work();
  } finally {
    lock.release();
  }
}

export const deviceKeyPath = (home: string): string => join(home, 'device.key');

async function follow(stored: Buffer | undefined, keychain: Keychain | undefined): Promise<DeviceKey | undefined> {
  if (stored?.length === KEY_BYTES) return { bytes: stored, keptIn: 'file' };
  const [, entry] = POINTER.exec(String(stored)) ?? [];
  if (!entry) return undefined;
  const text = await keychain?.get(entry).catch((error: unknown) => {
    throw new Problem(
      `Whelk's key is in the system keychain, which cannot be read now (${messageOf(error)}). ` +
        'Unlock it, or for a job without a desktop, name a variable for the secret in the settings.',
    );
  });
  const bytes = Buffer.from(text ?? '', 'base64');
  return bytes.length === KEY_BYTES ? { bytes, keptIn: 'keychain' } : undefined;
}

/** `undefined` if there is none, or it is damaged or gone for good. A locked keychain throws. */
export function readDeviceKey(home: string, keychain: Keychain | undefined): Promise<DeviceKey | undefined> {
  return follow(readIfThere(deviceKeyPath(home)), keychain);
}

/** Gives the entry's name, if the keychain really holds the key now. */
async function entrust(bytes: Buffer, keychain: Keychain | undefined): Promise<string | undefined> {
  const [entry, text] = [randomUUID(), bytes.toString('base64')];
  try {
    await keychain?.set(entry, text);
    return (await keychain?.get(entry)) === text ? entry : undefined;
  } catch {
    return undefined;
  }
}

export async function ensureDeviceKey(home: string, keychain: Keychain | undefined): Promise<DeviceKey> {
  const path = deviceKeyPath(home);
  const before = readIfThere(path);
  const known = await follow(before, keychain);
  if (known) return known;

  const bytes = randomBytes(KEY_BYTES);
  const entry = await entrust(bytes, keychain);
  const cameFirst = withSecretsLock(home, () => {
    if (readIfThere(path)?.toString('hex') !== before?.toString('hex')) return false;
    if (before) replaceFile(join(home, `damaged-${Date.now()}-device.key`), before);
    replaceFile(path, entry ? `keychain:${entry}\n` : bytes);
    return true;
  });
  if (cameFirst) return { bytes, keptIn: entry ? 'keychain' : 'file' };
  if (entry) await keychain?.delete(entry).catch(() => {});
  return ensureDeviceKey(home, keychain);
}
