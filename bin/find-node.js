import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { OWN_CACHE, onPath, userCache, userHome, WINDOWS } from './places.js';

const NEEDED_MAJOR = 26;
const PROBE_MS = 20000;
const NOTE = 'node.json';
const PROGRAM = WINDOWS ? 'node.exe' : 'bin/node';

export const isNewEnough = (version) => Number.parseInt(version, 10) >= NEEDED_MAJOR;

/** The real program behind `path`, which may be a version manager's shim, if it runs and is new enough. */
function probe(path) {
  if (!existsSync(path)) return undefined;
  const { stdout } = spawnSync(path, ['-p', 'process.versions.node + "\\n" + process.execPath'], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: PROBE_MS,
  });
  const [version, program] = (stdout || '').split(/\r?\n/);
  return isNewEnough(version) ? program : undefined;
}

/** The versions that nvm, fnm, Volta, asdf, mise, nodenv, n and Homebrew have installed. */
function managed(env) {
  const home = userHome(env);
  const data = env.XDG_DATA_HOME || join(home, '.local/share');
  const shelves = [
    join(env.NVM_DIR || join(home, '.nvm'), 'versions/node'),
    env.NVM_HOME || join(data, 'nvm'),
    join(env.FNM_DIR || join(data, 'fnm'), 'node-versions'),
    join(home, 'Library/Application Support/fnm/node-versions'),
    join(env.VOLTA_HOME || join(home, '.volta'), 'tools/image/node'),
    join(env.ASDF_DATA_DIR || join(home, '.asdf'), 'installs/nodejs'),
    join(env.MISE_DATA_DIR || join(data, 'mise'), 'installs/node'),
    join(env.NODENV_ROOT || join(home, '.nodenv'), 'versions'),
    join(env.N_PREFIX || '/usr/local', 'n/versions/node'),
    join(env.HOMEBREW_CELLAR || '/opt/homebrew/Cellar', 'node'),
    join(env.HOMEBREW_CELLAR || '/usr/local/Cellar', 'node'),
  ];
  return shelves.flatMap((shelf) =>
    namesIn(shelf)
      .filter((name) => isNewEnough(name.replace(/^v/, '')))
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .flatMap((name) => [join(shelf, name, PROGRAM), join(shelf, name, 'installation', PROGRAM)]),
  );
}

function namesIn(folder) {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function stampOf(path) {
  const { size, mtimeMs } = statSync(path);
  return `${size}:${mtimeMs}`;
}

/** The Node noted in `folder`, if its file is still the same one. That saves starting it just to ask its version. */
function recall(folder) {
  try {
    const { path, stamp } = JSON.parse(readFileSync(join(folder, NOTE), 'utf8'));
    return stampOf(path) === stamp ? path : undefined;
  } catch {
    return undefined;
  }
}

/** Notes a good Node in the first of the folders that can be written, unless one is noted there already. */
export function remember(path, folders) {
  return folders.some((folder) => {
    try {
      if (recall(folder)) return true;
      const draft = join(folder, `${NOTE}.${process.pid}`);
      mkdirSync(folder, { recursive: true });
      writeFileSync(draft, JSON.stringify({ path, stamp: stampOf(path) }));
      renameSync(draft, join(folder, NOTE));
      return true;
    } catch {
      return false;
    }
  });
}

function search(env) {
  for (const path of new Set([...onPath('node', env), ...managed(env)])) {
    const program = path !== process.execPath && probe(path);
    if (program) return program;
  }
  return undefined;
}

/** The path of a Node that can run Whelk, fetched if there is none. Throws an error that says what to install. */
export async function requireNode(env) {
  if (env.WHELK_NODE) {
    const named = probe(resolve(env.WHELK_NODE));
    if (named) return named;
    throw new Error(
      `WHELK_NODE names ${env.WHELK_NODE}, which is not Node ${NEEDED_MAJOR} or newer. Correct or unset it.`,
    );
  }
  const known = recall(OWN_CACHE) || recall(userCache(env));
  const path = known || search(env) || (await (await import('./fetch-node.js')).fetchNode(env, probe));
  remember(path, [OWN_CACHE, userCache(env)]);
  return path;
}
