import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmdirSync, unlinkSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { dirname, join } from 'node:path';
import { say } from './places.js';

const LOOK_AGAIN_MS = 100;
const HELD = ['ENOTEMPTY', 'EEXIST', 'EPERM'];

/**
 * Runs `work` while no other process does. The lock is a folder with one file in it, named after its holder.
 * It appears whole, by a rename, and can be removed only through that name, so two who find a dead holder cannot both win.
 */
export async function withLock(lock, work) {
  const holder = `${process.pid}-${Date.now()}`;
  mkdirSync(dirname(lock), { recursive: true });
  for (let told = false; !take(lock, holder); ) {
    const other = livingHolder(lock);
    if (other && !told) {
      say(`Waiting for another set-up of Whelk (process ${other}) to finish…`);
      told = true;
    }
    await new Promise((resolve) => setTimeout(resolve, LOOK_AGAIN_MS));
  }
  try {
    return await work();
  } finally {
    release(lock, holder);
  }
}

function take(lock, holder) {
  const draft = mkdtempSync(`${lock}-`);
  writeFileSync(join(draft, holder), '');
  try {
    renameSync(draft, lock);
    return true;
  } catch (error) {
    release(draft, holder);
    if (HELD.includes(error.code)) return false;
    throw error;
  }
}

function release(lock, holder) {
  try {
    if (holder) unlinkSync(join(lock, holder));
    rmdirSync(lock);
  } catch {
    // Another process has cleared it, or has taken it since.
  }
}

/** The holder's process id. Clears the lock of one that has died, or that ran before the computer last started. */
function livingHolder(lock) {
  let holder = '';
  try {
    holder = readdirSync(lock)[0] || '';
    const [pid, since] = holder.split('-').map(Number);
    if (pid !== process.pid && since > Date.now() - uptime() * 1000 && process.kill(pid, 0)) return pid;
  } catch (error) {
    if (error.code === 'EPERM') return Number.parseInt(holder, 10);
  }
  release(lock, holder);
  return undefined;
}
