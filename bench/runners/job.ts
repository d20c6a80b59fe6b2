import assert from 'node:assert/strict';

/** One of the scripts that every runner gets. Each calls `tools.Lookup` and returns a number. */
export interface Job {
  name: string;
  script: string;
  expected: number;
}

export interface Query {
  id: number;
  size: 'small' | 'large' | 'table';
  query: string;
}

/** Runs a script with `lookup` as its one tool, and gives what it returned. */
export interface Runner extends AsyncDisposable {
  run(script: string): Promise<unknown>;
}

const ROWS = 40_000;
const text = (id: number, length: number): string => `Item ${id}. `.padEnd(length, 'Plain words, as in a mail. ');
const TABLE = JSON.stringify(
  Array.from({ length: ROWS }, (_, id) => ({
    id,
    group: `g${id % 97}`,
    price: (id * 7919) % 1009,
    text: text(id, 78),
  })),
);
assert.ok(TABLE.length > 5e6);
let serial = 0;

/** No two answers are the same, so that no store of them gains from repeats. */
export function lookup({ id, size }: Query): { id: number; text: string } {
  serial += 1;
  if (size === 'table')
    return { id, text: `${TABLE}${serial.toString(2).replace(/./g, (bit) => ' \t'[Number(bit)] ?? '')}` };
  return { id, text: text(serial, size === 'small' ? 1000 : 50_000) };
}

const CALL = `const query = 'q'.repeat(170); const get = (id, size) => tools.Lookup({ id, size, query }); let sum = 0;`;

export const JOBS: Job[] = [
  { name: 'Empty script', script: 'return 1;', expected: 1 },
  {
    name: '2,000 calls in turn',
    script: `${CALL} for (let id = 0; id < 2000; id++) sum += (await get(id, 'small')).text.length; return sum;`,
    expected: 2_000_000,
  },
  {
    name: '2,000 calls, 8 at once',
    script: `${CALL} let id = 0;
      const work = async () => { while (id < 2000) { const { text } = await get(id++, 'small'); sum += text.length; } };
      await Promise.all(Array.from({ length: 8 }, work)); return sum;`,
    expected: 2_000_000,
  },
  {
    name: 'Parse, group and sort 5 MB',
    script: `${CALL} const groups = {};
      for (const row of JSON.parse((await get(0, 'table')).text)) (groups[row.group] ??= []).push(row);
      for (const rows of Object.values(groups)) sum += rows.sort((a, b) => a.price - b.price).length;
      return sum;`,
    expected: ROWS,
  },
  {
    name: '300 answers of 50 KB',
    script: `${CALL} for (let id = 0; id < 300; id++) sum += (await get(id, 'large')).text.length; return sum;`,
    expected: 15_000_000,
  },
];
