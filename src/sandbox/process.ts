import { readlinkSync } from 'node:fs';
import { messageOf } from '../protocol/problem.ts';
import { entryPath } from '../store/package.ts';
import { Sealed, sealedCommand } from './launch.ts';
import type { Sandbox } from './sandbox.ts';
import { serve } from './serve.ts';

/** Before this version, Node's permission model leaves the network open. */
const MIN_NODE_MAJOR = 26;

export interface SandboxPlace {
  /** Whelk's own folder. */
  home: string;
  env: NodeJS.ProcessEnv;
}

export function createSandbox({ env }: SandboxPlace): Sandbox {
  const running = new Set<Sealed>();
  let waiting: Sealed | undefined;

  function launch(): Sealed {
    if (Number.parseInt(process.versions.node, 10) < MIN_NODE_MAJOR) {
      throw new Error(`Scripts need Node ${MIN_NODE_MAJOR} or later to be sealed, and this is ${process.version}.`);
    }
    return new Sealed([...sealedCommand(entryPath('sealed')), timeZone(env)]);
  }

  return {
    async run(job, host, signal) {
      let sealed = waiting;
      waiting = undefined;
      try {
        if (sealed?.isGone) sealed.kill();
        if (!sealed || sealed.isGone) sealed = launch();
        running.add(sealed);
        return await serve(sealed, job, host, signal);
      } catch (error) {
        sealed?.kill();
        return { kind: 'broke', message: `The script's process could not start. ${messageOf(error)}` };
      } finally {
        if (sealed) running.delete(sealed);
      }
    },
    warm() {
      try {
        waiting ??= launch();
        waiting.hold(false);
      } catch {
        // The next run meets the same failure, and reports it.
      }
    },
    close() {
      for (const sealed of [waiting, ...running]) sealed?.kill();
      waiting = undefined;
    },
  };
}

/** The person's time zone. Asking `Intl` comes last, because it loads locale data. */
function timeZone(env: NodeJS.ProcessEnv): string {
  const named = (path: string) => /zoneinfo[^/]*\/(?:posix\/)?(.+)$/.exec(path)?.[1];
  const given = env.TZ?.replace(/^:/, '');
  if (given && !given.startsWith('/')) return given;
  try {
    const zone = named(given ?? '') ?? named(readlinkSync(given || '/etc/localtime'));
    if (zone) return zone;
  } catch {
    // Not a link, or not a system that has one.
  }
  return Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC';
}
