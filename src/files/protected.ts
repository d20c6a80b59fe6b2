import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../store/store.ts';

/** Keys and sign-ins, below the person's home folder. */
const SECRET_PLACES = [
  '.ssh',
  '.aws',
  '.gnupg',
  '.whelk',
  '.codex',
  '.claude',
  '.claude.json',
  '.mozilla',
  '.config/google-chrome',
  '.config/chromium',
];

/** What runs by itself later, wherever it is. */
const SELF_RUNNING =
  /\/(\.git\/(hooks|config)|\.(bashrc|bash_profile|profile|zshrc|zprofile|zshenv)|\.claude|\.codex|\.mcp\.json)\//;

/** Paths are absolute, with no link in them. */
export interface ProtectedPlaces {
  /** Folders and files that may not be read or changed. They need not exist. */
  secret: readonly string[];
  /** Why the path may not be touched at all. */
  whyNoAccess(path: string): string | undefined;
  /** Why it may not be changed, for either cause. */
  whyNoChange(path: string): string | undefined;
}

/** Folded, because on some disks two spellings name one file. */
const keyOf = (path: string): string => `${path.normalize('NFC').toLowerCase().replaceAll('\\', '/')}/`;

function withReal(path: string): string[] {
  try {
    return [...new Set([path, realpathSync.native(path)])];
  } catch {
    return [path];
  }
}

export function protectedPlaces(where: { home: string; userHome: string; env: Environment }): ProtectedPlaces {
  const secret = [
    where.home,
    ...withReal(where.userHome).flatMap((user) => SECRET_PLACES.flatMap((place) => withReal(join(user, place)))),
  ];
  const [home, ...others] = secret.map(keyOf) as [string, ...string[]];

  function whyNoAccess(path: string): string | undefined {
    const key = keyOf(path);
    if (key.startsWith(home)) return "it is in Whelk's own home";
    return others.some((place) => key.startsWith(place)) ? 'it holds keys or sign-ins' : undefined;
  }

  return {
    secret,
    whyNoAccess,
    whyNoChange: (path) =>
      whyNoAccess(path) ?? (SELF_RUNNING.test(keyOf(path)) ? 'it runs by itself later' : undefined),
  };
}
