import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Lock, tryLock } from '../../store/lock.ts';
import { readIfThere } from '../../store/own-files.ts';
import { openSecrets, type Secrets } from '../../store/secrets.ts';
import type { Store } from '../../store/store.ts';
import { removeFolder, type Scratch, SIGN_IN_PREFIX, scratchRoot } from '../scratch.ts';

const POLL_MS = 100;
/** Codex ends by itself when a killed Whelk's pipe closes, and may write its sign-in once more before it does. */
const ORPHAN_WAIT_MS = 3000;

export const AUTH_FILE = 'auth.json';
export const PID_FILE = 'codex.pid';

/** Codex's sign-ins by the name of their provider. */
export const signIns = (store: Store): Secrets => openSecrets(store.home, 'codex.secrets.json');

const folderOf = (store: Store, name: string): string => join(scratchRoot(store), SIGN_IN_PREFIX + name);

function lockOf(store: Store, name: string): Lock | undefined {
  const folder = join(store.home, 'tmp', 'locks');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return tryLock(join(folder, `codex-${name}`));
}

const textAt = (path: string): string => readIfThere(path)?.toString() ?? '';

function holdsTokens(text: string): boolean {
  try {
    return Boolean(JSON.parse(text).tokens.refresh_token);
  } catch {
    return false;
  }
}

/** A renewal spends the former token, so the copy is removed only once it is sealed. One cut off half-way is dropped. */
async function sealAndRemove(store: Store, name: string): Promise<void> {
  const text = textAt(join(folderOf(store, name), AUTH_FILE));
  if (holdsTokens(text)) await signIns(store).set(name, text);
  removeFolder(folderOf(store, name));
}

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function settleLeftover(store: Store, name: string): Promise<void> {
  const pid = Number(textAt(join(folderOf(store, name), PID_FILE)));
  for (let waited = 0; waited < ORPHAN_WAIT_MS && isRunning(pid); waited += POLL_MS) await sleep(POLL_MS);
  await sealAndRemove(store, name);
}

/** Seals what a crash left in plaintext. Does nothing while a live process is using it. */
export async function recoverSignIn(store: Store, name: string): Promise<void> {
  const lock = lockOf(store, name);
  try {
    if (lock) await settleLeftover(store, name);
  } finally {
    lock?.release();
  }
}

export interface Unsealing {
  signal: AbortSignal;
  /** Hears that another chat is using the sign-in. */
  onWait?(): void;
  /** Starts signed out, and leaves the sealed sign-in as it is unless a new one is made. */
  empty?: boolean;
}

/** A home for Codex with the sign-in in it. Only one holder at a time has it, so only one can renew it. */
export async function unsealSignIn(store: Store, name: string, { signal, onWait, empty }: Unsealing): Promise<Scratch> {
  let held = lockOf(store, name);
  if (!held) onWait?.();
  for (; !held; held = lockOf(store, name)) await sleep(POLL_MS, undefined, { signal });
  const [lock, path] = [held, folderOf(store, name)];
  try {
    await settleLeftover(store, name);
    const text = empty ? undefined : await signIns(store).get(name);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    if (text) writeFileSync(join(path, AUTH_FILE), text, { mode: 0o600 });
  } catch (error) {
    lock.release();
    throw error;
  }
  return { path, close: () => sealAndRemove(store, name).finally(() => lock.release()) };
}
