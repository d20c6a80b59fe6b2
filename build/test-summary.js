import { relative } from 'node:path';
import { ROOT } from '../bin/places.js';

const WANTS_DATA = 'needs outside data';

/** The closing lines of `npm test`, from Vitest's JSON report, and the skips that installing a program would mend. */
export function summarise({ testResults }) {
  const skipped = new Set();
  let [passed, failed] = [0, 0];
  for (const { name, status, assertionResults: tests } of testResults) {
    for (const test of tests) {
      if (test.status === 'passed') passed++;
      else if (test.status === 'failed') failed++;
      else if (status !== 'failed') skipped.add(`${relative(ROOT, name)}: ${skippedName(test)}`);
    }
    // A file that does not load, or whose hook throws, fails without a failed test.
    if (status === 'failed' && !tests.some((test) => test.status === 'failed')) failed++;
  }
  return {
    passed,
    failed,
    skipped: [...skipped],
    avoidable: [...skipped].filter((name) => !name.includes(WANTS_DATA)),
  };
}

function skippedName({ ancestorTitles, title }) {
  const titles = [...ancestorTitles, title];
  return titles.findLast((one) => one.includes('(needs ')) ?? titles.join(' > ');
}
