import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import type { Environment } from '../store/home.ts';
import { sealedCommand, type Wall } from './launch.ts';
import { failedTrial, findSandboxProgram, type Trial, trialCache } from './probe.ts';

const PROBE_MS = 10_000;

/** Where Linux systems keep the libraries that Node may be linked to. */
const LIBRARIES = [
  '/lib',
  '/lib64',
  '/usr/lib',
  '/usr/lib64',
  '/usr/local/lib',
  '/etc/ld.so.cache',
  '/nix/store',
  '/home/linuxbrew/.linuxbrew',
];

const ownLibraries = (): string => join(dirname(process.execPath), '../lib');

/** A world of Node, its libraries and the one module, with no network and no other process in sight. */
function bubblewrap(program: string, entry: string): Wall {
  const inside = '/sealed.mjs';
  const shown = [...new Set([...LIBRARIES, ownLibraries(), process.execPath])];
  const command = [
    ...[program, '--unshare-all', '--as-pid-1', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
    ...shown.flatMap((path) => ['--ro-bind-try', path, path]),
    ...['--ro-bind', entry, inside, '--proc', '/proc', '--remount-ro', '/proc', '--remount-ro', '/'],
    ...['--info-fd', '3', '--'],
  ];
  return { command, entry: inside, watches: true };
}

function seatbelt(program: string, entry: string): Wall {
  const under = (paths: string[]) => paths.map((path) => `(subpath ${JSON.stringify(path)})`).join(' ');
  const profile = `(version 1) (allow default)
    (deny network* file-write* process-fork appleevent-send lsopen) (deny signal (target others))
    (deny file-read-data ${under(['/Users', '/Volumes', '/private/tmp', '/private/var/folders'])})
    (allow file-read-data ${under([process.execPath, ownLibraries(), entry])})`;
  return { command: [program, '-p', profile], entry, watches: false };
}

function tryWall(wall: Wall): Trial {
  // Under bubblewrap the question is whether Node's libraries load, which is far quicker to learn than a whole start.
  const [program = '', ...args] = [
    ...wall.command,
    ...(wall.watches ? [process.execPath, '--version'] : sealedCommand(wall.entry)),
  ];
  const { status, stderr, error } = spawnSync(program, args, {
    env: {},
    cwd: '/',
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    timeout: PROBE_MS,
    encoding: 'utf8',
  });
  return status === 0 ? { works: true } : failedTrial(error?.message ?? stderr);
}

/** The system's sandbox around a script's process, if it works here. With `fresh`, it is tried again. */
export function findWall(
  place: { home: string; env: Environment },
  entry: string,
  fresh = false,
): { trial: Trial; wall?: Wall } {
  const program = findSandboxProgram(place.env);
  if (typeof program !== 'string') return { trial: program };
  const wall = (process.platform === 'darwin' ? seatbelt : bubblewrap)(program, entry);
  const cache = trialCache(place.home, 'wall', program);
  const trial = (fresh ? undefined : cache.read()) ?? cache.write(tryWall(wall));
  return trial.works ? { trial, wall } : { trial };
}
