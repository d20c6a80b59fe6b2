import type { Files } from '../../files/files.ts';
import type { Effect } from '../../protocol/effect.ts';

/** "the file notes.txt", "the work folder". */
export function nameOf(files: Files, path: string, kind: 'file' | 'folder'): string {
  const shown = files.show(path);
  return shown === '.' ? 'the work folder' : `the ${kind} ${shown}`;
}

export function readEffect(files: Files, path: string, summary: string, source = nameOf(files, path, 'file')): Effect {
  return { kind: 'read-files', summary, reads: [files.place(path)], brings: { marks: ['private'], source } };
}
