import { describe, expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { makePlace } from '../support/place.ts';
import { descendantsOf, expectGone } from '../support/processes.ts';
import { openSandbox } from './sealed.ts';

const FILL_BUFFERS = 'const held = []; for (let i = 0; i < 100; i++) held.push(new Uint8Array(2 ** 23).fill(1));';
const caught = (body: string) => `try { ${body} } catch {} finally { console.log('swallowed'); } return 'finished';`;

test.each([
  ['time', 'while (true) {}', ['--seconds', '1'], 'time bound of 1 s', 0],
  ['calls', 'for (;;) await tools.LS({ path: "." });', ['--calls', '5'], 'calls bound of 5 calls', 5],
  ['memory', FILL_BUFFERS, [], 'memory bound of 256 MB', 0],
  ['input', 'await tools.Write({ file_path: "a", content: "é".repeat(2 ** 18) });', [], 'input bound of 512 KB', 0],
])('the %s bound ends the run, is named, and cannot be caught', async (bound, body, args, words, made) => {
  const { status, run, calls } = await makePlace().run(caught(body), [...args, '--mode', 'edits']);
  expect({ status, bound: run.bound, made: calls.length }).toEqual({ status: 3, bound, made });
  expect(run.result).toContain(words);
  expect(run.result).not.toMatch(/swallowed|finished/);
});

test('a script past 40,000 characters is refused before it starts', async () => {
  const place = makePlace();
  const script = 'return 1; //'.padEnd(40_000, '.');
  expect((await place.run(script)).value).toBe(1);
  const { status, stderr, run } = await place.run(`${script}.`);
  expect(status).toBe(2);
  expect(stderr + run?.result).toContain('bound on script length is 40,000');
});

describe.each([
  ['with the second wall, where there is one', { PATH: process.env.PATH }],
  ['behind one wall', { PATH: '' }],
])('memory, %s', (_, env) => {
  const { run } = openSandbox(env);
  test.each([
    ['buffers', FILL_BUFFERS],
    ['objects', 'const held = []; for (let i = 0; i < 1e4; i++) held.push(new Array(1e4).fill(i + 0.5));'],
  ])('counts %s', async (_kind, body) => {
    expect((await run(caught(body))).end).toEqual({ kind: 'bound', bound: 'memory' });
  });
});

describe('within the bounds', () => {
  const { run } = openSandbox();

  test('a script can hold 100 MB, and drop more than the bound', async () => {
    const script = `const held = new Uint8Array(100 * 2 ** 20).fill(1);
      for (let i = 0; i < 400; i++) new Uint8Array(2 ** 20).fill(1);
      return held.length / 2 ** 20;`;
    expect((await run(script)).value).toBe(100);
  });

  test('an input of exactly 512 KB is sent', async () => {
    expect((await run('return (await tools.Echo("x".repeat(2 ** 19 - 2))).length')).value).toBe(2 ** 19 - 2);
  });

  test('calls run 8 at a time, in order', async () => {
    const waiting: (() => void)[] = [];
    let most = 0;
    const call = ({ input }: any) =>
      new Promise((resolve) => {
        most = Math.max(
          most,
          waiting.push(() => resolve({ status: 'done', json: String(input) })),
        );
        if (waiting.length >= 8) setImmediate(() => waiting.splice(0).map((answer) => answer()));
      }) as any;
    const numbers = [...Array(200).keys()];
    const { value, calls } = await run(
      'return Promise.all(args.all.map(tools.Echo))',
      { args: { all: numbers } },
      { call },
    );
    expect({ value, most, sent: calls.map(({ input }) => input) }).toEqual({ value: numbers, most: 8, sent: numbers });
  });

  test('kept past 1 MB is left as it was, and the model is told', async () => {
    const { end } = await run('kept.big = "x".repeat(2 ** 20)');
    expect(end.kept).toBeUndefined();
    expect(end.unheeded[0].message).toContain('over 1 MB');
  });
});

describe.each([
  ['with the second wall', ['bwrap'], {}],
  ['behind one wall', [], { PATH: '' }],
])('no process outlives', (walls, programs, env) => {
  describe(...needs(walls, programs, 'sudo apt install bubblewrap'), () => {
    test.each([
      ['SIGINT', 130],
      ['SIGKILL', null],
    ] as const)('%s during an endless loop', async (signal, status) => {
      const whelk = makePlace({ env }).startScript('note("up"); while (true) {}');
      await whelk.event((event) => JSON.stringify(event).includes('"up"'));
      const started = descendantsOf(whelk.child.pid);
      expect(started.map(({ command }) => command).join()).toContain('--permission');
      whelk.child.kill(signal);
      expect((await whelk.ended).status).toBe(status);
      await expectGone(started);
    });
  });
});
