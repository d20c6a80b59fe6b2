import type { Environment } from '../../store/home.ts';
import { digestOf } from './names.ts';

/** What a program needs to run at all. None of them is a key. */
const INHERITED = new Set(
  `PATH HOME USER LOGNAME SHELL TERM LANG LC_ALL TZ TMPDIR
   APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES
   SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE WINDIR`.split(/\s+/),
);

/** One digest for each Whelk home among a process's ancestors. */
const ANCESTORS = 'WHELK_ANCESTORS';

const markOf = (home: string): string => digestOf(home).slice(0, 12);

export function serverEnvironment(env: Environment, home: string, named: Record<string, string>): Environment {
  const inherited = Object.entries(env).filter(([name]) => INHERITED.has(name.toUpperCase()));
  return { ...Object.fromEntries(inherited), ...named, [ANCESTORS]: `${env[ANCESTORS] ?? ''}${markOf(home)},` };
}

/** Whether this process is an MCP server of a Whelk with the same home, and so would start itself without end. */
export const isOwnServer = (env: Environment, home: string): boolean => env[ANCESTORS]?.includes(markOf(home)) ?? false;
