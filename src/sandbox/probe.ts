import { accessSync, constants, readFileSync, statSync } from 'node:fs';
import { release } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Environment } from '../store/home.ts';
import { replaceFile } from '../store/own-files.ts';

const SUCCESS_LASTS_MS = 7 * 24 * 3600 * 1000;
/** Short, because the person may be mending the cause right now. */
const FAILURE_LASTS_MS = 60_000;

/** Whether something worked when it was really tried. */
export type Trial = { works: true } | { works: false; why: string; fix?: string };

const INSTALL_BUBBLEWRAP =
  'Install it with `sudo apt install bubblewrap` (Debian, Ubuntu), `sudo dnf install bubblewrap` (Fedora) or `sudo pacman -S bubblewrap` (Arch).';
const ALLOW_NAMESPACES =
  'bubblewrap needs unprivileged user namespaces. Ubuntu 24.04 and later need an AppArmor profile that lets bwrap use them, and a container must be started with them allowed.';

/** PATH, without the entries through which a work folder could supply a program: relative ones, and a project's own tools. */
export function programFolders(env: Environment): string[] {
  return (env.PATH ?? '/usr/local/bin:/usr/bin:/bin')
    .split(delimiter)
    .filter((path) => isAbsolute(path) && !path.includes('node_modules'));
}

/** The program that makes this system's sandbox, or why there is none. */
export function findSandboxProgram(env: Environment): string | Extract<Trial, { works: false }> {
  if (process.platform === 'darwin') return '/usr/bin/sandbox-exec';
  if (process.platform !== 'linux') {
    return { works: false, why: 'Whelk has no sandbox for this system.', fix: 'On Windows, run Whelk inside WSL 2.' };
  }
  const found = programFolders(env)
    .map((folder) => join(folder, 'bwrap'))
    .find(isProgram);
  return (
    found ?? { works: false, why: 'bubblewrap (bwrap) is not installed, or not on PATH.', fix: INSTALL_BUBBLEWRAP }
  );
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function failedTrial(said: string): Trial {
  const why = `The sandbox does not start: ${said.trim().split('\n')[0] || 'it gave no reason'}`;
  return process.platform === 'linux' ? { works: false, why, fix: ALLOW_NAMESPACES } : { works: false, why };
}

export interface TrialCache {
  read(): Trial | undefined;
  write(trial: Trial): Trial;
}

/** Remembers a trial in the home, for as long as the program, Node and the kernel stay the same. */
export function trialCache(home: string, name: string, program: string): TrialCache {
  const path = join(home, `${name}.probe.json`);
  const setting = [program, statSync(program, { throwIfNoEntry: false })?.ctimeMs, process.execPath, release()].join();
  return {
    read() {
      try {
        const saved = JSON.parse(readFileSync(path, 'utf8')) as { setting: string; at: number; trial: Trial };
        const lastsMs = saved.trial.works ? SUCCESS_LASTS_MS : FAILURE_LASTS_MS;
        return saved.setting === setting && Math.abs(Date.now() - saved.at) < lastsMs ? saved.trial : undefined;
      } catch {
        return undefined;
      }
    },
    write(trial) {
      try {
        replaceFile(path, JSON.stringify({ setting, at: Date.now(), trial }));
      } catch {
        // Then it is tried again next time.
      }
      return trial;
    },
  };
}
