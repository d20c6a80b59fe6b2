import type { OpenToolkit } from '../toolkit.ts';
import { openPdfReader } from './pdf-reader.ts';
import { readPdf } from './read-pdf.ts';
import { readTable } from './read-table.ts';
import { writeTable } from './write-table.ts';

export const open: OpenToolkit = () => {
  const pdfReader = openPdfReader();
  const tools = [readTable, writeTable, readPdf(pdfReader)];
  return { list: () => tools, close: () => pdfReader.close() };
};
