// Scripts as models really write them, slips included.
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { compileScript } from '../../src/sandbox/compile.ts';
import { makePlace } from '../support/place.ts';
import { openSandbox } from './sealed.ts';

const { run } = openSandbox();

describe('calls', () => {
  test('one with no await is waited for, and its failure is told with its line', async () => {
    const { status, run } = await makePlace().run('\ntools.Read({ file_path: "missing" });\nreturn "ok"');
    expect(status).toBe(0);
    expect(run.result).toMatch(/^ok\n\nNot awaited, and failed at step 1, line 2: .*missing/);
  });

  test('promises in the returned value are awaited', async () => {
    const script = 'return { list: [1, 2].map((n) => tools.Echo({ n })), map: new Map([["a", tools.Echo(3)]]) }';
    expect((await run(script)).value).toEqual({ list: [{ n: 1 }, { n: 2 }], map: { a: 3 } });
  });

  test('those made in an async forEach all happen', async () => {
    const { calls } = await run('[1, 2].forEach(async (n) => { await tools.Echo(n); await tools.Echo(-n); })');
    expect(calls.map(({ input }) => input)).toEqual([1, 2, -1, -2]);
  });

  test('200 writes at once all happen, and all are in the trail', async () => {
    const place = makePlace();
    const { calls, run } = await place.run(
      'await Promise.all(Array.from({ length: 200 }, (_, n) => tools.Write({ file_path: n + ".txt", content: "x" })))',
      ['--mode', 'full'],
    );
    expect(readdirSync(place.work)).toHaveLength(200);
    expect(new Set(calls.filter(({ status }) => status === 'done').map(({ step }) => step)).size).toBe(200);
    expect(run.changes).toBe(200);
  });

  test('an input that JSON cannot carry throws an error that the script can catch', async () => {
    const { value, calls } = await run(`
      const cycle = {}; cycle.self = cycle;
      const deep = JSON.parse('['.repeat(500) + ']'.repeat(500));
      const inputs = [1n, cycle, new Map(), () => {}, NaN, Promise.resolve(), new Uint8Array(1), deep];
      return inputs.map((content) => tools.Echo({ content }).catch(String));`);
    expect(calls).toEqual([]);
    expect(value).toEqual(Array(8).fill(expect.stringMatching(/^TypeError: The input of Echo cannot be sent as JSON/)));
  });

  test('a misspelt tool gets a suggestion', async () => {
    const { run } = await makePlace().run('await tools.read({ file_path: "a" })');
    expect(run.result).toMatch(/line 1.*\bRead\b/);
  });
});

test.each([
  ['10n ** 20n', '100000000000000000000'],
  ['new Map([["a", new Set([1n])]])', '{"a":["1"]}'],
  ['new RangeError("far")', 'RangeError: far'],
  ['((a) => (a.self = a))({ n: 1 })', '{"n":1,"self":"[Circular]"}'],
  ['undefined', undefined],
])('returning %s gives readable text', async (expression, text) => {
  const { end } = await run(`return ${expression}`);
  expect([end.kind, end.text]).toEqual(['returned', text]);
});

test.each([
  ['a code fence', '```ts\nconst n: number = 1;\nnull.x;\n```'],
  ['an arrow function', 'async () => {\n  await 1;\n  null.x;\n}'],
  ['a default export', 'export default async function () {\n  await 1;\n  null.x;\n}'],
  ['a function that calls itself', '(async () => {\n  await 1;\n  null.x;\n})();'],
  ['a lone typed function', 'async function main(): Promise<void> {\n  await 1;\n  null.x;\n}'],
  ['a function that is called without await', 'async function main() {\n  await tools.Echo();\n  null.x;\n}\nmain();'],
  ['a file saved on Windows', '\uFEFFconst a = 1;\r\n\r\nnull.x;\r\n'],
])('%s runs, with true line numbers', async (_, script) => {
  const { end } = await run(script);
  expect(end.error ?? end.unheeded[0]).toMatchObject({ name: 'TypeError', line: 3 });
});

test.each([
  ['ls -la', /tools\.Bash/],
  ['for f in *.jpg; do mv "$f" "$(date)"; done', /tools\.Bash/],
  ['import fs from "node:fs";\nreturn 1', /line 1.*tools\.Read/s],
  ['const a = 1;\nconst b = ;', /line 2, column 11/],
  ['const a: number = 1;\nconst b = ;', /line 2, column 11/],
  ['if (true) {\n  return 1;', /ends too soon/],
  ['enum Kind { A }', /plain object/],
  [' \n', /empty/],
])('%j is refused with advice', (script, advice) => {
  expect(() => compileScript(script)).toThrow(advice);
});

test('a missing global is answered with the tool to use', async () => {
  expect((await run('const fs = require("fs")')).end.error.message).toContain('tools.Read');
});

test('a promise that nothing can wake ends the run at once', async () => {
  const { end } = await run('await tools.Echo(); await new Promise(() => {})');
  expect(end.error.message).toContain('nothing can wake');
});

describe('the cut gives the true amount left out', () => {
  test.each([
    ['1,000 lines', 'for (let n = 0; n < 1000; n++) console.log("line", n)', 1000],
    ['more than is kept', 'for (let n = 0; n < 1000; n++) console.log("line\\n".repeat(1999) + "line")', 2e6],
    ['one huge log', 'console.log("line\\n".repeat(999999) + "line"); console.log("line")', 1e6 + 1],
    ['a huge value', 'return "line\\n".repeat(999999) + "line"', 1e6],
  ])('of %s', async (_, script, lines) => {
    const { result } = (await makePlace().run(script)).run;
    const shown = result.match(/^line/gm).length;
    expect(result.match(/^.*not (shown|kept).*$/gm)).toEqual([`… ${lines - shown} more lines not shown`]);
    expect(result.split('\n').length).toBeLessThanOrEqual(400);
  });

  test('and keeps a short value after a long log', async () => {
    const { result } = (await makePlace().run('console.log("line\\n".repeat(1000)); return "the value"')).run;
    expect(result).toContain('more lines not shown\nthe value\n');
  });

  test('of one long line, and splits no character', async () => {
    const { result } = (await makePlace().run('return "a" + "😀".repeat(1500000)')).run;
    const [shown, notice] = result.split('\n');
    expect(shown).toMatch(/^a(😀)+$/u);
    expect(notice).toBe(`… ${3_000_001 - shown.length} more characters not shown`);
    expect(result.length).toBeLessThanOrEqual(20_000);
  });
});
