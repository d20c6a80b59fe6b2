import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ANSWERS } from '../../protocol/question.ts';
import { linesOf, parseAnswerLine } from './answer-lines.ts';

const seeded = { seed: 1, numRuns: 1000 };

test.each([
  ['{"question":"q1","answer":"allow","skip":[2]}\r', false, { question: 'q1', reply: { answer: 'allow', skip: [2] } }],
  ['\uFEFF{"question":"q1","answer":"deny"}', false, { question: 'q1', reply: { answer: 'deny' } }],
  [' Yes ', true, { reply: { answer: 'allow' } }],
  ['yes', false, { mistake: expect.stringContaining('not JSON') }],
  ['constructor', true, { mistake: expect.stringContaining('not JSON') }],
  ['{"question":"q1","answer":"allow","skip":["2"]}', false, { mistake: expect.stringContaining('"skip"') }],
  ['{"question":"q1","answer":"allow","skips":[2]}', false, { mistake: expect.stringContaining('"skips"') }],
])('%j', (line, words, expected) => {
  expect(parseAnswerLine(line, { words })).toEqual(expected);
});

test('any line is a mistake, or the very answer that it holds', async () => {
  const near = fc.record(
    {
      question: fc.oneof(fc.string(), fc.jsonValue()),
      answer: fc.oneof(fc.constantFrom(...ANSWERS), fc.jsonValue()),
      skip: fc.jsonValue(),
    },
    { requiredKeys: [] },
  );
  const lines = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.json(),
    near.map((value) => JSON.stringify(value)),
  );
  let answers = 0;
  await fc.assert(
    fc.property(lines, (line) => {
      const parsed = parseAnswerLine(line, { words: false });
      if ('mistake' in parsed) return;
      answers += 1;
      expect(ANSWERS).toContain(parsed.reply.answer);
      expect({ question: parsed.question, ...parsed.reply }).toEqual(JSON.parse(line));
    }),
    seeded,
  );
  expect(answers).toBeGreaterThan(5);
});

test('lines come out whole, wherever the stream is cut', async () => {
  const line = fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => text.trim() !== '');
  await fc.assert(
    fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 9 }), async (lines, size) => {
      const bytes = Buffer.from(lines.join('\n'));
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
        bytes.subarray(index * size, (index + 1) * size),
      );
      expect(await Array.fromAsync(linesOf(Readable.from(chunks, { objectMode: false })))).toEqual(lines);
    }),
    { ...seeded, numRuns: 100 },
  );
});
