import { openThread } from '../thread.ts';
import type { OpenToolkit } from '../toolkit.ts';
import { type PdfReader, readPdf } from './read-pdf.ts';
import { readTable } from './read-table.ts';
import { writeTable } from './write-table.ts';

const PDF_LIMITS = { seconds: 60, memoryMb: 1000 };

export const open: OpenToolkit = () => {
  const pdfReader: PdfReader = openThread('pdf', PDF_LIMITS);
  const tools = [readTable, writeTable, readPdf(pdfReader)];
  return { list: () => tools, close: () => pdfReader.close() };
};
