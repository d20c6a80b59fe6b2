import * as z from 'zod';
import { counted } from '../../protocol/text.ts';
import { defineTool } from '../tool.ts';

export const writeTable = defineTool({
  name: 'WriteTable',
  label: 'Wrote a table',
  description: 'Write .csv, .tsv or .xlsx. With sheet, other sheets stay. Send a big table in parts with append.',
  input: z.strictObject({
    file_path: z.string().regex(/\.(csv|tsv|xlsx)$/i, 'Must end in .csv, .tsv or .xlsx'),
    // A record schema would drop a column named `__proto__`, so rows are checked where they are laid out.
    rows: z.array(z.any()),
    columns: z.array(z.string()).optional(),
    sheet: z.string().optional(),
    append: z.boolean().optional(),
  }),
  answer: z.object({ path: z.string(), rows: z.number() }),
  example: { file_path: 'prices.xlsx', rows: [{ name: 'Mug', price: 4.5 }] },
  effect({ file_path, rows, append }, { files }) {
    const what = `${counted(rows.length, 'row')} to ${files.show(file_path)}`;
    return {
      kind: 'change-files',
      summary: `${append ? 'Add' : 'Write'} ${what}`,
      past: `${append ? 'Added' : 'Wrote'} ${what}`,
      changes: [files.placeToChange(file_path)],
      ...(append && { repeats: true }),
    };
  },
  async run(input, { files }) {
    const { path } = await (await import('./save.ts')).saveTable(files, input);
    return { path, rows: input.rows.length };
  },
  diff: async (input, { files }) => (await import('./save.ts')).previewTable(files, input),
});
