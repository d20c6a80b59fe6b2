import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { isWithin, shownFrom } from '../files/paths.ts';
import { PACKAGE_ROOT } from '../store/package.ts';
import type { Door } from './door.ts';

/** How to start Whelk from where the person is, if the name that messages use would not do it. */
export function commandInFull({ env, cwd }: Door): string | undefined {
  // npx lends its folder to PATH for one command only.
  const lasting = (env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  const works =
    env.npm_lifecycle_event === 'start'
      ? isWithin(PACKAGE_ROOT, env.INIT_CWD ?? cwd)
      : lasting.some((folder) => existsSync(join(folder, 'whelk')));
  if (works) return undefined;
  const launcher = shownFrom(cwd, join(PACKAGE_ROOT, 'bin', 'whelk.js'));
  if (process.platform === 'win32') return `node "${launcher}"`;
  return `node ${/^[\w./@+-]+$/.test(launcher) ? launcher : `'${launcher.replaceAll("'", "'\\''")}'`}`;
}
