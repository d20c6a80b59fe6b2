import * as z from 'zod';
import { foldersAbove } from '../../files/paths.ts';
import { defineTool } from '../tool.ts';

export const makeDir = defineTool({
  name: 'MakeDir',
  label: 'Made a folder',
  about: 'Make a folder',
  description: 'Make a folder and its parents, unless it exists.',
  input: z.strictObject({ path: z.string() }),
  answer: z.object({ path: z.string() }),
  example: { path: '2024/05' },
  effect({ path }, { files }) {
    const changes = [files.placeToChange(path)];
    for (const folder of foldersAbove(files.place(path).path)) {
      if (files.stat(folder)) break;
      changes.push({ path: folder });
    }
    const name = files.show(path);
    return {
      kind: 'change-files',
      summary: `Make the folder ${name}`,
      past: `Made the folder ${name}`,
      changes,
      ...(files.stat(path)?.type === 'folder' ? { idle: true } : {}),
    };
  },
  run: ({ path }, { files }) => files.makeDir(path),
});
