import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const SEARCHED = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/usr/local/sbin'];

export function findProgram(name: string) {
  return SEARCHED.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** A suite's name, and whether to skip it. A skipped suite says in its name what is missing. */
export function needs(suite: string, programs: string[], install: string): [string, { skip: boolean }] {
  const missing = programs.filter((name) => !findProgram(name));
  return missing.length > 0
    ? [`${suite} (needs ${missing.join(', ')}: ${install})`, { skip: true }]
    : [suite, { skip: false }];
}

/** The slowest tests run at a smaller size unless this is set. */
export const FULL_SIZE = Boolean(process.env.WHELK_TEST_FULL);

/** The folder of outside data that is not part of the project. */
export const TEST_DATA = process.env.WHELK_TEST_DATA ?? '';

export function needsData(suite: string): [string, { skip: boolean }] {
  return TEST_DATA ? [suite, { skip: false }] : [`${suite} (needs outside data: set WHELK_TEST_DATA)`, { skip: true }];
}
