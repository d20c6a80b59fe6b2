import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { answerFrame, parseFrame } from './frames.ts';
import { LineReader } from './lines.ts';

const SEEDED = { seed: 26, numRuns: 3000 };

// All that the rest of Whelk may be handed, said a second way.
const count = z.int().min(0);
const pair = z.tuple([count, count]);
const error = z.strictObject({ name: z.string(), message: z.string(), line: count.optional(), step: count.optional() });
const kept = z.record(z.string(), z.unknown()).optional();
const kind = <Shape extends z.ZodRawShape>(name: string, shape: Shape) =>
  z.strictObject({ kind: z.literal(name), ...shape });
const Frame = z.union([
  kind('call', { call: z.strictObject({ tool: z.string().max(200), input: z.unknown() }) }),
  kind('progress', { done: count, total: count, label: z.string() }),
  kind('note', { text: z.string() }),
  kind('log', { text: z.string(), lost: pair.optional() }),
  kind('clock', { readings: z.array(pair) }),
  kind('end', {
    end: z.union([
      kind('bound', { bound: z.enum(['memory', 'input']) }),
      kind('threw', { error, kept }),
      kind('returned', {
        ...{ text: z.string().optional(), lost: pair.optional(), isJson: z.boolean() },
        ...{ unheeded: z.array(error), kept },
      }),
    ]),
  }),
]);

const ERROR = { name: 'Error', message: 'm', line: 1, step: 2 };
const REPORTS: [string, unknown][] = [
  ['p', [1, 2, 'label']],
  ['n', 'note'],
  ['l', ['text', [3, 4]]],
  ['t', [[1700000000000, 2]]],
  ['e', { kind: 'bound', bound: 'memory' }],
  ['e', { kind: 'threw', error: ERROR, kept: { a: 1 } }],
  ['e', { kind: 'returned', text: '[1]', lost: [1, 0], isJson: true, unheeded: [ERROR], kept: {} }],
];
const GOOD = ['c"Read"\t{"file_path":"a"}', ...REPORTS.map(([letter, value]) => letter + JSON.stringify(value))];

/** The value with one part of it, at any depth, replaced or added. */
function spoiled(value: unknown): fc.Arbitrary<unknown> {
  const any = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom(undefined, '', false, -1, 0.5, 2 ** 53, []));
  if (typeof value !== 'object' || value === null) return any;
  const parts = [...Object.entries(value), ['extra', 0] as const].map(([key, part]) =>
    spoiled(part).map((other) => Object.assign(structuredClone(value), { [key]: other })),
  );
  return fc.oneof(any, ...parts);
}

async function expectSoundOrRefused(lines: fc.Arbitrary<string>) {
  const seen = { sound: 0, refused: 0 };
  await fc.assert(
    fc.property(lines, (line) => {
      const frame = parseFrame(line);
      seen[frame ? 'sound' : 'refused']++;
      if (frame) Frame.parse(frame);
    }),
    SEEDED,
  );
  expect(Math.min(seen.sound, seen.refused)).toBeGreaterThan(100);
}

test.each(GOOD)('%s is understood', (line) => {
  expect(Frame.safeParse(parseFrame(line)).success).toBe(true);
});

test('a frame with a wrong part is refused, or gives only checked parts', async () => {
  await expectSoundOrRefused(
    fc.oneof(...REPORTS.map(([letter, value]) => spoiled(value).map((other) => letter + JSON.stringify(other)))),
  );
});

test('so is a frame with damaged text', async () => {
  const insert = fc.oneof(fc.string({ unit: 'binary', maxLength: 2 }), fc.constantFrom(...'\t"\\{}[],-0e'));
  await expectSoundOrRefused(
    fc.tuple(fc.constantFrom(...GOOD), fc.nat(), fc.nat(2), insert).map(([line, place, removed, text]) => {
      const at = place % line.length;
      return line.slice(0, at) + text + line.slice(at + removed);
    }),
  );
});

test('an input nested too deeply to store is refused', () => {
  expect(parseFrame(`c"Read"\t${'['.repeat(100_000)}${']'.repeat(100_000)}`)?.kind).toBeUndefined();
});

test('an answer is one line, whatever it holds', async () => {
  await fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary', maxDepth: 2 }), (value) => {
      const frame = answerFrame(7, { status: 'done', json: JSON.stringify(value, null, 1) });
      expect(frame.indexOf('\n')).toBe(frame.length - 1);
      expect(JSON.stringify(JSON.parse(frame.slice(3)))).toBe(JSON.stringify(value));
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

test('lines come out the same however the bytes are split, up to the first that is too long', async () => {
  const maxBytes = 24;
  const line = fc.string({ unit: 'binary', maxLength: 9 }).filter((text) => !text.includes('\n'));
  await fc.assert(
    fc.property(fc.array(line), fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }), (lines, sizes) => {
      const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(''));
      const reader = new LineReader(() => maxBytes);
      const taken: string[] = [];
      let overgrown: number | undefined;
      for (let at = 0, turn = 0; at < bytes.length && overgrown === undefined; turn++) {
        const chunk = bytes.subarray(at, at + (sizes[turn % sizes.length] ?? 1));
        overgrown = reader.push(chunk, (text) => taken.push(text));
        at += chunk.length;
      }
      const tooLong = lines.findIndex((text) => Buffer.byteLength(text) > maxBytes);
      expect(taken).toEqual(tooLong < 0 ? lines : lines.slice(0, tooLong));
      expect(overgrown).toBe(Buffer.from(lines[tooLong] ?? '')[0]);
    }),
    { ...SEEDED, numRuns: 1000 },
  );
});
