import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toolSearch } from '../../src/tools/catalogue/search.ts';
import type { Tool } from '../../src/tools/tool.ts';
import type { ToolPlan } from './mcp-behaviour.ts';

function rowsOf(name: string): string[][] {
  return readFileSync(join(import.meta.dirname, `../mcp/requests/${name}.tsv`), 'utf8')
    .split(/\r?\n/)
    .filter((line) => /^[^#]/.test(line))
    .map((line) => line.split('\t'));
}

/** For each request of a set, the place of the first right tool, from 1. */
export function placesOf(set: string, tools: readonly Tool[]): number[] {
  const search = toolSearch(tools);
  return rowsOf(set).map(([request = '', right = '']) => {
    const isRight = ({ name }: Tool) => right.split(' ').includes(name.replace(/^.+?__/, ''));
    return search(request).findIndex(isRight) + 1 || Number.POSITIVE_INFINITY;
  });
}

/** A calendar, a chat, notes, tasks, a drive and contacts. */
export function officeTools(): ToolPlan[] {
  return rowsOf('office-tools').map(([name = '', description = '', fields = '']) => {
    const properties = [...fields.matchAll(/(\w+)(?:=(\S+))?/g)].map(([, field, values]) => [
      field,
      { type: 'string', enum: values?.split(',') },
    ]);
    return { name, description, inputSchema: { type: 'object', properties: Object.fromEntries(properties) } };
  });
}
