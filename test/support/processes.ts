import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';

const GONE_WITHIN_MS = 60_000;

/** A process that has ended and has not been collected yet does not count. */
function living() {
  return execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8', maxBuffer: 2 ** 26 })
    .split('\n')
    .map((line) => /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)$/.exec(line))
    .flatMap((found) =>
      found && !found[3]?.startsWith('Z')
        ? [{ pid: Number(found[1]), parent: Number(found[2]), command: found[4] ?? '' }]
        : [],
    );
}

/** All that a process has started, however indirectly. */
export function descendantsOf(pid: number | undefined) {
  const all = living();
  const found = all.filter(({ parent }) => parent === pid);
  for (const one of found) found.push(...all.filter(({ parent }) => parent === one.pid));
  return found;
}

/** The system tells only a parent of a process's end, so this looks until they are gone. */
export async function expectGone(processes: { pid: number }[]) {
  const left = () => living().filter(({ pid }) => processes.some((one) => one.pid === pid));
  await expect.poll(left, { timeout: GONE_WITHIN_MS }).toEqual([]);
}
