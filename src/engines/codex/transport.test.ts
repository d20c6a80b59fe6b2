import { PassThrough } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { Problem } from '../../protocol/problem.ts';
import { openTransport } from './transport.ts';

const RUNS = { seed: 5, numRuns: 400 };
const MAX_BYTES = 2000;
const RAW = 'raw-output';
const cuts = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

/** Asks one thing, is sent `bytes` in pieces of those sizes, and gives all that came of it. */
async function feed(bytes: Buffer, sizes: number[]) {
  const input = new PassThrough();
  const transport = openTransport(input, new PassThrough(), MAX_BYTES);
  const asked = transport.request('model/list', {}, z.object({ value: z.unknown() })).catch((error) => error);
  for (let [at, index] = [0, 0]; at < bytes.length; index++) {
    const size = sizes[index % sizes.length]!;
    input.write(bytes.subarray(at, at + size));
    at += size;
  }
  input.end();
  const heard = [];
  try {
    for (;;) heard.push(await transport.next());
  } catch (fault) {
    return { heard, fault: fault as Error, answer: await asked };
  }
}

const value = fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' }).filter((one) => JSON.stringify(one).length < 300);
const message = fc.record(
  { method: fc.string({ unit: 'grapheme' }), id: fc.oneof(fc.nat(), fc.string()), params: value },
  { requiredKeys: ['method'] },
);
const lineOf = (one: unknown, end = '\n') => JSON.stringify(one) + end;

test('whole messages arrive in order, however they are cut and whatever they hold', () =>
  fc.assert(
    fc.asyncProperty(fc.array(message), value, fc.nat(), fc.constantFrom('\n', '\r\n'), cuts, async (...given) => {
      const [messages, result, at, end, sizes] = given;
      const lines = messages.toSpliced(at % (messages.length + 1), 0, { id: 1, result: { value: result } } as any);
      const { heard, fault, answer } = await feed(Buffer.from(lines.map((one) => lineOf(one, end)).join('')), sizes);
      expect(JSON.parse(lineOf([heard, answer]))).toEqual(JSON.parse(lineOf([messages, { value: result }])));
      expect(fault.message).toMatch(/ended before it had finished/);
    }),
    RUNS,
  ));

const field = fc.oneof(fc.constantFrom(1, 2, RAW, null, { message: RAW }, [RAW]), value);
const nearMiss = fc.dictionary(fc.constantFrom('id', 'method', 'params', 'result', 'error', '__proto__'), field);
const damage = fc.oneof(
  nearMiss.map(lineOf).map(Buffer.from),
  fc.tuple(message, fc.nat(60)).map(([one, length]) => Buffer.from(RAW + lineOf(one).slice(0, length))),
  fc.uint8Array().map(Buffer.from),
  fc.constantFrom('\n', 'null\n', `"${RAW}"\n`, `${'['.repeat(900)}\n`, RAW.repeat(MAX_BYTES)).map(Buffer.from),
);

test('any damage ends in an error that says what to do and quotes nothing, and loses nothing that came before', () =>
  fc.assert(
    fc.asyncProperty(fc.array(message), fc.array(damage, { maxLength: 4 }), cuts, async (messages, damaged, sizes) => {
      const bytes = Buffer.concat([Buffer.from(messages.map((one) => lineOf(one)).join('')), ...damaged]);
      const { heard, fault, answer } = await feed(bytes, sizes);
      expect(heard.slice(0, messages.length).map(({ method }) => method)).toEqual(messages.map(({ method }) => method));
      for (const { method } of heard) expect(method).toBeTypeOf('string');
      for (const error of answer instanceof Error ? [fault, answer] : [fault]) {
        expect(error).toBeInstanceOf(Problem);
        expect(error.message).toMatch(/^Codex [\w ()/']+\. Try again/);
        expect(error.message).not.toContain(RAW);
      }
    }),
    RUNS,
  ));

test.for([
  [`{"id":1,"error":{"message":"${RAW}"}}\n`, "refused Whelk's request (model/list)"],
  [`{"id":1,"error":"${RAW}"}\n`, 'cannot read'],
  [`{"id":1,"error":null,"result":7}\n`, 'cannot read'],
  ['{"id":"1","result":{}}\n', 'had not asked'],
  ['x'.repeat(MAX_BYTES + 1), 'too large'],
])('the answer %# is an error', async ([line, text]) => {
  expect((await feed(Buffer.from(line!), [64])).answer.message).toContain(text);
});
