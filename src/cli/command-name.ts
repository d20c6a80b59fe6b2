import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { isWithin, showPath } from '../files/within.ts';
import { PACKAGE_ROOT } from '../store/package.ts';
import type { Door } from './door.ts';

/** How the person started Whelk, so that a command shown to them works as typed. */
export function commandName({ env }: Door): string {
  return env.npm_lifecycle_event === 'start' ? 'npm start --' : 'whelk';
}

/** How to start Whelk from where the person is, if the name that messages use would not do it. */
export function commandInFull({ env, cwd }: Door): string | undefined {
  // npx lends its folder to PATH for one command only.
  const lasting = (env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  const works =
    env.npm_lifecycle_event === 'start'
      ? isWithin(env.INIT_CWD ?? cwd, PACKAGE_ROOT)
      : lasting.some((folder) => existsSync(join(folder, 'whelk')));
  if (works) return undefined;
  const launcher = showPath(join(PACKAGE_ROOT, 'bin', 'whelk.js'), [cwd]);
  if (process.platform === 'win32') return `node "${launcher}"`;
  return `node ${/^[\w./@+-]+$/.test(launcher) ? launcher : `'${launcher.replaceAll("'", "'\\''")}'`}`;
}
