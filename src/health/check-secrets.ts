import { statSync } from 'node:fs';
import type { Finding } from '../protocol/health.ts';
import { counted } from '../protocol/text.ts';
import { deviceKeyPath } from '../store/device-key.ts';
import type { Check } from './checks.ts';

const isShared = (path: string): boolean => process.platform !== 'win32' && (statSync(path).mode & 0o077) !== 0;

export const check: Check = async ({ store }) => {
  const { keptIn, readable, unreadable } = await store.secrets.survey();
  const path = deviceKeyPath(store.home);
  const finding = (status: Finding['status'], text: string, fix?: string): Finding[] => [
    { name: 'Secrets', status, text, ...(fix ? { fix } : {}) },
  ];
  if (unreadable.length > 0) {
    const text = `The device key does not open ${unreadable.join(', ')}. It was lost, or this home came from another computer.`;
    return finding('problem', text, 'Run "whelk connect" to give them again.');
  }
  if (!keptIn)
    return finding('ok', 'None is stored. The first is sealed under a key in the system keychain or a private file.');
  if (keptIn === 'file' && isShared(path))
    return finding('problem', `Other users may read ${path}.`, `chmod 600 "${path}"`);
  const where =
    keptIn === 'keychain' ? 'the system keychain' : `a file that only you can read (${path}), not in a keychain`;
  return finding('ok', `${counted(readable.length, 'secret')} sealed. The device key is in ${where}.`);
};
