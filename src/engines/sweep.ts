import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Store } from '../store/store.ts';
import { removeFolder, SIGN_IN_PREFIX, scratchRoot } from './scratch.ts';

/** Clears away what engines of dead processes left, and seals a Codex sign-in among it. */
export async function sweepEngines(store: Store): Promise<void> {
  const root = scratchRoot(store);
  for (const name of existsSync(root) ? readdirSync(root) : []) {
    if (name.startsWith(SIGN_IN_PREFIX)) {
      await (await import('./codex/sealed.ts')).recoverSignIn(store, name.slice(SIGN_IN_PREFIX.length));
    } else if (!store.owner.isAlive(name.split('-')[0] as string)) removeFolder(join(root, name));
  }
}
