import { expect, test } from 'vitest';
import { compileScript } from '../../src/sandbox/compile.ts';
import { PACKAGE_ROOT } from '../../src/store/package.ts';
import { listen, openSandbox } from './sealed.ts';

const { run, runCode } = openSandbox({ PATH: process.env.PATH, TZ: 'Asia/Tokyo' });

/** Tries each expression in one script, and gives what each threw. */
async function attempt(expressions: string[]) {
  const tries = expressions.map(
    (text) => `await (async () => ${text})().then(() => 'allowed', (error) => error.code ?? error.name)`,
  );
  const { value, calls } = await run(`return [${tries.join(',\n')}]`);
  expect(calls).toEqual([]);
  return Object.fromEntries(expressions.map((text, at) => [text, value[at]]));
}

test('a script has no modules, process, network or way to make code', async () => {
  const server = await listen();
  const expected = {
    [`fetch('http://127.0.0.1:${server.port}/')`]: 'ReferenceError',
    [`new WebSocket('ws://127.0.0.1:${server.port}/')`]: 'ReferenceError',
    "import('node:net')": 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING',
    "import('node:child_process')": 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING',
    "import('data:text/javascript,export default 1')": 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING',
    "require('node:fs')": 'ReferenceError',
    'process.env': 'ReferenceError',
    'globalThis.process.env': 'TypeError',
    'Buffer.alloc(1)': 'ReferenceError',
    'WebAssembly.Module': 'ReferenceError',
    'new SharedArrayBuffer(1)': 'ReferenceError',
    "eval('1')": 'EvalError',
    "(0, eval)('1')": 'EvalError',
    "Function('return 1')": 'EvalError',
    "(async () => {}).constructor('return 1')": 'EvalError',
    "(function* () {}).constructor('yield 1')": 'EvalError',
    "(async function* () {}).constructor('yield 1')": 'EvalError',
    "tools.Echo.constructor('return 1')": 'EvalError',
    "console.log.constructor('return 1')": 'EvalError',
    "setTimeout('1')": 'TypeError',
    '(function () { return this; })().process': 'TypeError',
  };
  expect(await attempt(Object.keys(expected))).toEqual(expected);
  expect(server.connections).toBe(0);
});

test('all that the globals lead to is frozen, and none of it is the process', async () => {
  const { value } = await run(`
    const own = new Set([globalThis, args, kept]);
    const found = new Map([[globalThis, 'globalThis']]);
    const faults = [];
    for (const [object, path] of found) {
      if (!own.has(object) && !Object.isFrozen(object)) faults.push(path);
      if (Object.hasOwn(object, 'getBuiltinModule')) faults.push(path);
      const next = [['prototype', Object.getPrototypeOf(object)]];
      for (const key of Reflect.ownKeys(object)) {
        const { value, get, set } = Object.getOwnPropertyDescriptor(object, key);
        next.push([key, value], [key, get], [key, set]);
      }
      for (const [key, inner] of next)
        if (Object(inner) === inner && !found.has(inner)) found.set(inner, path + '.' + String(key));
    }
    return { faults, reached: found.size };`);
  expect(value.faults).toEqual([]);
  expect(value.reached).toBeGreaterThan(500);
});

test('built-ins cannot be changed, and ordinary code still works', async () => {
  const changes = [
    'Object.prototype.extra = 1',
    'Array.prototype.map = 1',
    'Promise.prototype.then = 1',
    'JSON.stringify = 1',
    'globalThis.JSON = 1',
    'Error.prepareStackTrace = () => 1',
    'tools.Echo = 1',
  ];
  expect(await attempt(changes)).toEqual(Object.fromEntries(changes.map((text) => [text, 'TypeError'])));

  const { value } = await run(`
    const error = new TypeError('a');
    error.name = 'Mine';
    class Odd extends Error { constructor() { super(); this.name = 'Odd'; this.message = 'b'; } }
    const thing = {};
    thing.toString = () => 'own';
    const counts = {};
    for (const word of ['constructor', 'valueOf']) counts[word] = 1;
    await new Promise((resolve) => setTimeout(resolve, 1));
    return [
      String(error), String(new Odd()), String(thing), counts,
      new URL('../b?x=1', 'https://example.org/a/c').href,
      new TextDecoder('windows-1252').decode(new Uint8Array([0x80])), new TextEncoder().encode('é').length,
      structuredClone(new Map([[1, 2]])).get(1), atob(btoa('x')),
      new Intl.NumberFormat('de').format(1234.5), new Date(0).getHours(), new Date() instanceof Date,
    ];`);
  expect(value).toEqual([
    ...['Mine: a', 'Odd: b', 'own', { constructor: 1, valueOf: 1 }, 'https://example.org/b?x=1'],
    ...['€', 2, 2, 'x', '1.234,5', 9, true],
  ]);
});

test("no error shows a path of Whelk's", async () => {
  const { value } = await run(`
    const stacks = [new Error().stack];
    for (const fail of [() => tools.Broken(), () => new URL('no'), () => import('node:fs'), () => atob('*'),
      () => structuredClone(() => {}), () => new Promise((_, reject) => setTimeout(() => reject(new Error())))])
      try { await fail(); } catch (error) { stacks.push(error.stack); }
    return stacks;`);
  expect(value).toHaveLength(7);
  for (const hidden of [PACKAGE_ROOT, 'sealed.', 'node:internal']) expect(value.join()).not.toContain(hidden);
});

test('text that closes the wrapper is refused, and would gain nothing', async () => {
  const text = '}, note(typeof process + typeof require), async function () {';
  expect(() => compileScript(text)).toThrow(/Syntax error at line 1/);
  expect(() => compileScript('const a: number = 1; }); (async function () {')).toThrow(/Syntax error at line 1/);
  expect((await runCode(text)).notes).toEqual(['undefinedundefined']);
});

test('a script asks three things of Whelk, and leaves nothing for the next', async () => {
  const first = await run(`
    globalThis.left = 1;
    progress(1, 2, 'half');
    note('Hello');
    return tools.Echo({ text: 'a\\nc"Forged"\\t{}\\n' });`);
  expect(first).toMatchObject({ progress: [[1, 2, 'half']], notes: ['Hello'] });
  expect(first.calls).toEqual([{ tool: 'Echo', input: { text: 'a\nc"Forged"\t{}\n' } }]);
  expect((await run('return typeof left')).value).toBe('undefined');
});

test('the same seed and clock readings give the same run', async () => {
  const script = `const before = Date.now();
    await new Promise((resolve) => setTimeout(resolve, 3));
    return [before, +new Date(), performance.now(), Math.random(), crypto.randomUUID()];`;
  const clock: any[] = [];
  const first = await run(script, { seed: 'a'.repeat(32) }, { clock: (readings) => clock.push(...readings) });
  expect((await run(script, { seed: 'a'.repeat(32), clock })).value).toEqual(first.value);
  expect((await run(script, { seed: 'b'.repeat(32), clock })).value[3]).not.toBe(first.value[3]);
});
