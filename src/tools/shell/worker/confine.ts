// The library's manager always starts a proxy and its bridges. Commands have no network at all, so this calls the
// layer below it, which needs nothing but bubblewrap.

import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { getApplySeccompBinaryPath } from '@anthropic-ai/sandbox-runtime/dist/sandbox/generate-seccomp-filter.js';
import { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';
import { isWithin } from '../../../files/within.ts';

/** Descriptor 3 tells the worker that the sandbox is up. The command comes in a variable, so it needs no quoting. */
const INSIDE =
  'cd -- "$WHELK_FOLDER" && echo >&3 && set -- "$WHELK_COMMAND" && unset WHELK_FOLDER WHELK_COMMAND OLDPWD && exec "$BASH" -c "$1" bash 3>&-';

const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/dtracehelper'];
const KERNEL_SETTINGS = ['/proc/sys', '/proc/acpi', '/proc/scsi', '/proc/fs'];
const MAX_KNOWN_LINES = 8;

export interface Policy {
  readable: readonly string[];
  writable: readonly string[];
  /** Within the above, and neither. */
  hidden: readonly string[];
  /** Within what is writable. They must exist: the library makes a placeholder file for one that does not. */
  readOnly: readonly string[];
}

export interface Confined {
  /** For `bash -c`. It runs the command in `WHELK_COMMAND`, in the folder in `WHELK_FOLDER`. */
  line: string;
  release(): void;
}

/**
 * Working out a line costs more than running it, so one is used again
 * for as long as its policy and what that names on the disk are the same.
 */
export function confiner(program: string): (policy: Policy) => Promise<Confined> {
  const known = new Map<string, string>();
  return async (given) => {
    const policy = narrowed(given);
    const roots = readdirSync('/').map((name) => `/${name}`);
    const found = Object.values(policy).flat().map(whatIsAt);
    const key = JSON.stringify([policy, roots, found]);
    const line = known.get(key);
    if (line) return { line, release() {} };
    const confined = await confine(program, policy, roots);
    // A line that needs a placeholder, or is so long that it needs a file, is good only until its release.
    if (!found.includes(undefined) && confined.line.startsWith(`${quote([program])} `)) {
      if (known.size >= MAX_KNOWN_LINES) known.clear();
      known.set(key, confined.line);
    }
    return confined;
  };
}

function whatIsAt(path: string): string | undefined {
  try {
    return `${statSync(path).isDirectory()} ${realpathSync.native(path)}`;
  } catch {
    return undefined;
  }
}

/** Without what the sandbox would not show, or not let change, anyway. */
function narrowed({ readable, writable, ...policy }: Policy): Policy {
  const isIn = (folders: readonly string[]) => (path: string) => folders.some((folder) => isWithin(path, folder));
  const hidden = policy.hidden.filter(isIn([...readable, ...writable])).filter((path) => existsSync(path));
  return { readable, writable, hidden, readOnly: [...policy.readOnly, ...hidden].filter(isIn(writable)) };
}

async function confine(program: string, policy: Policy, roots: string[]): Promise<Confined> {
  const shown = [...policy.readable, ...policy.writable];
  const [hidden, readOnly] = [[...policy.hidden], [...policy.readOnly]];
  const settings = (needed: string[], devices: string[]) => ({
    command: INSIDE,
    needsNetworkRestriction: true,
    // The literal lists, because a name with a bracket or a star in it is not a pattern.
    readConfig: { denyOnly: ['/'], literalDenyOnly: hidden, literalAllowWithinDeny: [...shown, ...needed] },
    writeConfig: {
      allowOnly: devices,
      literalAllowOnly: [...policy.writable],
      denyWithinAllow: [],
      literalDenyWithinAllow: readOnly,
    },
  });

  if (process.platform === 'darwin') {
    const { wrapCommandWithSandboxMacOS } = await import(
      '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js'
    );
    return { line: wrapCommandWithSandboxMacOS({ ...settings([], DEVICES), binShell: '/bin/bash' }), release() {} };
  }
  const linux = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js');
  const filter = getApplySeccompBinaryPath();
  if (!filter) throw new Error('there is no filter for Unix sockets on this kind of processor');
  const line = await linux.wrapCommandWithSandboxLinux({
    ...settings([dirname(filter)], []),
    bwrapPath: program,
    // The library searches its working folder for places to protect. That is "/" here, and `readOnly` has them already.
    ripgrepConfig: { command: '/bin/sh', args: ['-c', ':'] },
  });
  const covered = [...roots, ...hidden];
  return { line: sealKernel(sealCovers(line, covered)), release: () => linux.cleanupBwrapMountPoints() };
}

/** The library hides a folder under an empty one that takes writes and forgets them, so `mv a ..` would lose a file. */
function sealCovers(line: string, covered: string[]): string {
  const mounted = covered.filter((path) => line.includes(` ${quote(['--tmpfs', path])} `));
  return insertAt(
    line,
    ' --dev /dev ',
    mounted.flatMap((path) => ['--remount-ro', path]),
  );
}

/**
 * The kernel lets root change its settings from inside any namespace, and some of them name programs that it runs.
 * Those in /proc/sys/user hold for one namespace only, and the library's filter sets one.
 */
function sealKernel(line: string): string {
  if (process.geteuid?.() !== 0) return line;
  const closed = KERNEL_SETTINGS.flatMap((path) => ['--ro-bind-try', path, path]);
  return insertAt(line, ' --unsetenv ', [...closed, '--bind', '/proc/sys/user', '/proc/sys/user']);
}

function insertAt(line: string, option: string, words: string[]): string {
  const at = line.lastIndexOf(option);
  if (at < 0) throw new Error('the sandbox library gave a command line that Whelk does not know');
  return `${line.slice(0, at)} ${quote(words)}${line.slice(at)}`;
}
