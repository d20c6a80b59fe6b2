// The worker that reads PDFs.
import { extractText, getDocumentProxy } from 'unpdf';
import { messageOf, Problem } from '../../protocol/problem.ts';
import { serveThread } from '../thread.ts';
import type { PdfRequest } from './read-pdf.ts';

serveThread(async ({ name, bytes }: PdfRequest): Promise<string[]> => {
  try {
    const pdf = await getDocumentProxy(bytes, { verbosity: 0 });
    try {
      return (await extractText(pdf, { mergePages: false })).text;
    } finally {
      await pdf.loadingTask.destroy();
    }
  } catch (error) {
    const locked = error instanceof Error && error.name === 'PasswordException';
    throw new Problem(
      locked
        ? `${name} needs a password. Save a copy without one.`
        : `${name} is not a PDF, or is damaged: ${messageOf(error)}`,
    );
  }
});
