import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const WINDOWS = process.platform === 'win32';
export const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));

/** What this copy of Whelk has learnt about this computer. It can be deleted at any time. */
export const OWN_CACHE = join(ROOT, '.cache');

export function userHome(env) {
  return env.HOME || env.USERPROFILE || homedir();
}

export function userCache(env) {
  if (env.XDG_CACHE_HOME && isAbsolute(env.XDG_CACHE_HOME)) return join(env.XDG_CACHE_HOME, 'whelk');
  if (WINDOWS) return join(env.LOCALAPPDATA || join(userHome(env), 'AppData', 'Local'), 'whelk');
  return join(userHome(env), process.platform === 'darwin' ? 'Library/Caches' : '.cache', 'whelk');
}

/** Where a program could be. A relative entry of PATH is left out, since it would point into the work folder. */
export function onPath(name, env) {
  const path = env.PATH || env.Path || '/usr/local/bin:/usr/bin:/bin:/opt/homebrew/bin';
  return path
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, WINDOWS ? `${name}.exe` : name));
}

/** Standard output belongs to `--json` and `whelk mcp`. */
export function say(text) {
  process.stderr.write(`${text}\n`);
}
