import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** Linux has a file to read. Elsewhere each look starts a program. */
export const MEMORY_POLL_MS: number = process.platform === 'linux' ? 10 : 100;

/** The most that the process has had resident, in bytes, where that can be read at once. Otherwise 0. */
export function peakBytes(pid: number): number {
  if (process.platform !== 'linux') return 0;
  try {
    return Number(/^Vm(?:HWM|RSS):\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) * 1024;
  } catch {
    return 0;
  }
}

/** What the process has resident, in bytes, or 0 if it is gone. */
export async function residentBytes(pid: number): Promise<number> {
  if (process.platform === 'linux') return peakBytes(pid);
  const [program, ...args]: [string, ...string[]] =
    process.platform === 'win32'
      ? ['tasklist', '/fi', `PID eq ${pid}`, '/fo', 'csv', '/nh']
      : ['/bin/ps', '-o', 'rss=', '-p', String(pid)];
  const text = await new Promise<string>((resolve) =>
    execFile(program, args, { windowsHide: true }, (_, out) => resolve(out)),
  );
  // Both end in the size in KB, which tasklist groups as the locale does.
  return Number(text.split('","').at(-1)?.replace(/\D/g, '')) * 1024;
}
