// Reads PDFs in a thread of its own, which can be ended when one takes too long or too much memory.
import { parentPort } from 'node:worker_threads';
import { extractText, getDocumentProxy } from 'unpdf';
import { messageOf } from '../../protocol/problem.ts';

export type PdfReply = { pages: string[] } | { failure: string; locked: boolean };

async function read(bytes: Uint8Array): Promise<PdfReply> {
  try {
    const pdf = await getDocumentProxy(bytes, { verbosity: 0 });
    try {
      return { pages: (await extractText(pdf, { mergePages: false })).text };
    } finally {
      await pdf.loadingTask.destroy();
    }
  } catch (error) {
    return { failure: messageOf(error), locked: error instanceof Error && error.name === 'PasswordException' };
  }
}

parentPort?.on('message', async (bytes: Uint8Array) => parentPort?.postMessage(await read(bytes)));
