import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Problem } from '../protocol/problem.ts';
import { replaceFile } from './replace-file.ts';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Keys and passwords by name, sealed under the device key. */
export interface Secrets {
  get(name: string): Promise<string | undefined>;
  set(name: string, value: string): Promise<void>;
  delete(name: string): Promise<void>;
}

/** `file` is the sealed store's name in Whelk's home. It ends in `secrets.json`. */
export function openSecrets(home: string, file = 'secrets.json'): Secrets {
  const path = join(home, file);
  const keyPath = join(home, 'device.key');
  const load = (): Record<string, string> => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {});

  function deviceKey(): Buffer {
    if (!existsSync(keyPath)) writeFileSync(keyPath, randomBytes(32), { mode: 0o600, flag: 'wx' });
    return readFileSync(keyPath);
  }

  return {
    async get(name) {
      const sealed = load()[name];
      if (sealed === undefined) return undefined;
      const bytes = Buffer.from(sealed, 'base64');
      const cipher = createDecipheriv('aes-256-gcm', deviceKey(), bytes.subarray(0, NONCE_BYTES));
      cipher.setAAD(Buffer.from(name)).setAuthTag(bytes.subarray(-TAG_BYTES));
      try {
        return Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]).toString();
      } catch {
        throw new Problem(`The secret "${name}" cannot be unsealed on this computer. Connect it again.`);
      }
    },
    async set(name, value) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv('aes-256-gcm', deviceKey(), nonce).setAAD(Buffer.from(name));
      const sealed = Buffer.concat([nonce, cipher.update(value), cipher.final(), cipher.getAuthTag()]);
      replaceFile(path, JSON.stringify({ ...load(), [name]: sealed.toString('base64') }));
    },
    async delete(name) {
      replaceFile(path, JSON.stringify({ ...load(), [name]: undefined }));
    },
  };
}
