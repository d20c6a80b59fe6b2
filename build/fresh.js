// Installs and builds, each only when what is there is out of date, and one process at a time.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { withLock } from '../bin/lock.js';
import { runNpm } from '../bin/npm.js';
import { OWN_CACHE, ROOT, say } from '../bin/places.js';

const LOCK = join(OWN_CACHE, 'set-up.lock');
const BUILD_INPUTS = ['src', 'build', 'package.json', 'package-lock.json', 'tsconfig.json'];

const digest = (text) => createHash('sha256').update(text).digest('hex');
const textOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

/** The environment in which `node` means the given program. */
export function withNode(node) {
  return { ...process.env, PATH: [dirname(node), process.env.PATH].join(delimiter) };
}

/** npm leaves out an optional package whose `engines` its Node fails, so those made for this platform count too. */
function isNeeded(path, { optional, devOptional, os = [], cpu = [] }) {
  if (!optional && !devOptional) return true;
  return os.includes(process.platform) && cpu.includes(process.arch) && !path.includes('musl');
}

/** Whether npm's own record of `node_modules` matches the lockfile, as it does after the person's own `npm ci`. */
function matchesLockfile(folder, lockfile) {
  const installed = JSON.parse(textOf(join(folder, 'node_modules', '.package-lock.json')) || '{}').packages ?? {};
  return Object.entries(JSON.parse(lockfile).packages).every(
    ([path, entry]) => path === '' || !isNeeded(path, entry) || installed[path]?.version === entry.version,
  );
}

export async function installIfStale(node, folder = ROOT) {
  const lockfile = readFileSync(join(folder, 'package-lock.json'), 'utf8');
  const stamp = join(folder, 'node_modules', '.installed');
  const isFresh = () => textOf(stamp) === digest(lockfile) || matchesLockfile(folder, lockfile);
  if (isFresh()) return;
  await withLock(LOCK, () => {
    if (isFresh()) return;
    say(`Installing the packages of ${relative(ROOT, folder) || 'Whelk'}…`);
    const args = ['ci', '--prefix=.', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
    if (!runNpm(args, { cwd: folder, env: withNode(node), node })) throw new Error(`npm ci failed in ${folder}.`);
    writeFileSync(stamp, digest(lockfile));
  });
}

function stampsUnder(path) {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat || /\.test\.tsx?$/.test(path)) return [];
  if (stat.isDirectory()) return readdirSync(path).flatMap((name) => stampsUnder(join(path, name)));
  return [`${path}:${stat.size}:${stat.mtimeMs}`];
}

export async function buildIfStale(node) {
  const stamp = join(ROOT, 'dist', '.built');
  const sources = digest(BUILD_INPUTS.flatMap((name) => stampsUnder(join(ROOT, name))).join('\n'));
  const isFresh = () => textOf(stamp) === sources && existsSync(join(ROOT, 'dist', 'main.js'));
  if (isFresh()) return;
  await withLock(LOCK, () => {
    if (isFresh()) return;
    say('Building Whelk…');
    rmSync(stamp, { force: true });
    const { status } = spawnSync(node, ['build/build.js'], { cwd: ROOT, env: withNode(node), stdio: ['ignore', 2, 2] });
    if (status !== 0) throw new Error('The build failed.');
    writeFileSync(stamp, sources);
  });
}
