import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { causeOf, SystemProblem } from '../protocol/problem.ts';

/** A new, empty folder for a demo. */
export function makeSampleFolder(): string {
  try {
    return realpathSync.native(mkdtempSync(join(tmpdir(), 'whelk-demo-')));
  } catch (error) {
    throw new SystemProblem(
      `Whelk cannot make a sample folder in ${tmpdir()}: ${causeOf(error)}. Set TMPDIR to another.`,
    );
  }
}
