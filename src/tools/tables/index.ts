import type { OpenToolkit } from '../toolkit.ts';
import { readTable } from './read-table.ts';
import { openTableThread } from './table-thread.ts';
import { writeTable } from './write-table.ts';

export const open: OpenToolkit = () => {
  const thread = openTableThread();
  const tools = [readTable(thread), writeTable(thread)];
  return { list: () => tools, close: () => thread.close() };
};
