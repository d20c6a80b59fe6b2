import { dirname } from 'node:path';
import type { CommandFacts } from '../../gate/rule.ts';
import { shorten } from '../../protocol/text.ts';
import type { CheckedCall } from '../../runs/call.ts';
import { type Provenance, stampOf } from '../../store/provenance.ts';
import { markOfCommand, markOfFiles, quotedFiles } from './inherit.ts';
import { type Marks, SOURCE_CHARS } from './marks.ts';
import type { Reads } from './reads.ts';
import { carriedMarks, type Writes } from './writes.ts';

const MAX_GLIMPSED_FILES = 20;

/** Follows what calls bring into a chat and what they leave on the disk. */
export interface Flow {
  started(call: CheckedCall, command: CommandFacts | undefined): void;
  finished(call: CheckedCall, command: CommandFacts | undefined, result: { ok: boolean; answer: unknown }): void;
}

interface Parts {
  provenance: Provenance;
  marks: Marks;
  reads: Reads;
  folders(): readonly string[];
  /** Absent in a rehearsal, which leaves nothing on the disk. */
  writes?: Writes;
}

export function openFlow({ provenance, marks, reads, folders, writes }: Parts): Flow {
  /** What a rehearsal has changed on its overlay. Reading there does not show the person's file. */
  const overlaid = new Set<string>();
  const isOverlaid = (path: string): boolean =>
    overlaid.size > 0 && (overlaid.has(path) || (dirname(path) !== path && isOverlaid(dirname(path))));

  function inherit(find: () => string | undefined): void {
    const source = marks.sources.outside === undefined ? find() : undefined;
    if (source !== undefined) marks.set('outside', source);
  }

  return {
    started(call, command) {
      const { effect } = call;
      if (effect.kind === 'command') inherit(() => markOfCommand(command, provenance, folders()));
      if (writes) return writes.started(call, command);
      for (const { path } of effect.changes ?? []) overlaid.add(path);
      inherit(() => carriedMarks(effect, provenance)[0]?.[1]);
    },
    finished(call, command, { ok, answer }) {
      const { kind, brings, url, reads: places = [] } = call.effect;
      const paths = kind === 'read-files' ? places.map(({ path }) => path) : [];
      const quoted = quotedFiles(call, answer, folders());
      if (brings) for (const mark of brings.marks) marks.set(mark, brings.source);
      if (kind === 'command') inherit(() => markOfCommand(command, provenance, folders()));
      // A folder's listing shows names and no content.
      if (kind === 'read-files')
        inherit(() => markOfFiles(Array.isArray(answer) ? quoted : paths, provenance, folders()));
      writes?.finished(call, command);
      if (!brings) return;
      const [path] = paths;
      const isContent = ok && paths.length === 1 && path !== undefined && !Array.isArray(answer) && !isOverlaid(path);
      const glimpsed = (command?.existing ?? quoted).slice(0, MAX_GLIMPSED_FILES);
      reads.add({
        call: call.call,
        source: shorten(brings.source, SOURCE_CHARS),
        url: ok && kind === 'fetch' ? url : undefined,
        file: isContent ? path : undefined,
        stamp: isContent ? stampOf(path) : undefined,
        glimpsed: glimpsed.length > 0 ? glimpsed : undefined,
      });
    },
  };
}
