import * as z from 'zod';
import { readEffect } from '../files/reading.ts';
import type { Thread } from '../thread.ts';
import { defineTool, type Tool } from '../tool.ts';

export interface PdfRequest {
  name: string;
  bytes: Uint8Array;
}
export type PdfReader = Thread<PdfRequest, string[]>;

export function readPdf(reader: PdfReader): Tool<{ file_path: string }, { pages: string[] }> {
  return defineTool({
    name: 'ReadPdf',
    label: 'Read a PDF',
    about: 'Read the text of a PDF',
    description: 'The text of each page. A scanned page is "".',
    input: z.strictObject({ file_path: z.string() }),
    answer: z.object({ pages: z.array(z.string()) }),
    example: { file_path: 'invoice.pdf' },
    effect: ({ file_path }, { files }) => readEffect(files, file_path, `Read the PDF ${files.show(file_path)}`),
    async run({ file_path }, { files, signal }) {
      const name = files.show(file_path);
      return { pages: await reader.ask(name, { name, bytes: await files.read(file_path) }, signal) };
    },
  });
}
