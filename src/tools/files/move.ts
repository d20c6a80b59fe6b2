import { dirname } from 'node:path';
import * as z from 'zod';
import { defineTool } from '../tool.ts';

export const move = defineTool({
  name: 'Move',
  label: 'Moved a file',
  description: 'Rename or move a file or folder. to is the whole new path. Never overwrites.',
  input: z.strictObject({ from: z.string(), to: z.string() }),
  answer: z.object({ path: z.string() }),
  example: { from: 'IMG_1.jpg', to: 'beach.jpg' },
  effect({ from, to }, { files }) {
    const source = files.tree(files.placeToChange(from).path);
    const target = { ...source, ...files.placeToChange(to) };
    const [verb, past] = dirname(source.path) === dirname(target.path) ? ['Rename', 'Renamed'] : ['Move', 'Moved'];
    const what = `${files.show(from)} to ${files.show(to)}`;
    return {
      kind: 'change-files',
      summary: `${verb} ${what}`,
      past: `${past} ${what}`,
      changes: [source, target],
      carries: { from: source.path, to: target.path },
      ...(source.path === target.path ? { idle: true } : {}),
    };
  },
  run: ({ from, to }, { files }) => files.move(from, to),
});
