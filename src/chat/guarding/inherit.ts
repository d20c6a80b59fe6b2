import { resolve } from 'node:path';
import { namePath } from '../../files/within.ts';
import type { CommandFacts } from '../../gate/rule.ts';
import type { CheckedCall } from '../../runs/call.ts';
import type { Provenance } from '../../store/provenance.ts';

/** The files that a search's answer quotes. */
export function quotedFiles({ effect }: CheckedCall, answer: unknown, folders: readonly string[]): string[] {
  if (effect.kind !== 'read-files' || !Array.isArray(answer)) return [];
  const matches = answer as { path?: string; text?: string }[];
  const paths = matches.flatMap(({ path, text }) => (path === undefined || text === undefined ? [] : [path]));
  return [...new Set(paths)].map((path) => resolve(folders[0] ?? '', path));
}

/** Leaves out an earlier file's name, so that the words do not grow with each chat that the mark passes through. */
const named = (what: string, source: string): string =>
  `${what}, written after reading ${source.replace(/^.*?, written after reading /s, '')}`;

/** The name of the first of these files that a chat wrote after reading outside content. */
export function markOfFiles(
  paths: readonly string[],
  provenance: Provenance,
  folders: readonly string[],
): string | undefined {
  for (const path of paths) {
    const source = provenance.outsideOf(path);
    if (source !== undefined) return named(namePath(path, folders), source);
  }
  return undefined;
}

/** The same for all that a command may read: the files that it names, or else any in the work folders. */
export function markOfCommand(
  command: CommandFacts | undefined,
  provenance: Provenance,
  folders: readonly string[],
): string | undefined {
  const existing = command?.existing ?? [];
  const ofNamed = markOfFiles(existing, provenance, folders);
  if (ofNamed !== undefined) return ofNamed;
  for (const folder of command?.namesAll ? existing : [...existing, ...folders]) {
    const source = provenance.outsideBelow(folder);
    if (source !== undefined) return named(`a file in ${folder} that a command could read`, source);
  }
  return undefined;
}
