import { openThread } from '../thread.ts';
import type { OpenToolkit } from '../toolkit.ts';
import { type PdfReader, readPdf } from './read-pdf.ts';

const PDF_LIMITS = { seconds: 60, memoryMb: 1000 };

export const open: OpenToolkit = () => {
  const reader: PdfReader = openThread('pdf', PDF_LIMITS);
  const tools = [readPdf(reader)];
  return { list: () => tools, close: () => reader.close() };
};
