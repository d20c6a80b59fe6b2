import { expect, test } from 'vitest';
import { calling, scripting, startModel } from '../support/model.ts';
import { makePlace } from '../support/place.ts';
import { contents, numbered, RENAME_ALL } from './support.ts';

const WRITE = { file_path: 'note.txt', content: 'hello' };
const asked = (event) => event.type === 'question.asked';

test('a write in a script asks in the same words as a direct write', async () => {
  await using model = await startModel([
    calling('Write', WRITE),
    scripting(`await tools.Write(${JSON.stringify(WRITE)})`),
    'Done.',
  ]);
  const place = makePlace({ settings: model.settings });
  const { questions } = await place.whelk(['ask', 'Write a note', '--json'], { answer: () => 'deny' });
  const words = questions.map(({ rule, reason, summary, tool, input, diff }) => ({
    rule,
    reason,
    summary,
    tool,
    input,
    diff,
  }));
  expect(words).toHaveLength(2);
  expect(words[1]).toEqual(words[0]);
  expect(words[0]).toMatchObject({ rule: 'mode', tool: 'Write' });
  expect(questions[1]).toMatchObject({ step: 1, answers: ['allow', 'run', 'always', 'preview', 'deny'] });
  expect(contents(place.work)).toEqual({});
});

test('the work clock stands still while a question waits, and another process can see it wait', async () => {
  const place = makePlace();
  const running = place.startScript(`await tools.Write(${JSON.stringify(WRITE)})`, ['--seconds', '3'], {
    answer: () => undefined,
  });
  const question = await running.event(asked);
  // A longer bound that began later has run out, so the first would have too.
  const clock = await makePlace().run('while (true);', ['--seconds', '3.1']);
  expect(clock.run.bound).toBe('time');
  expect((await place.whelk(['runs'])).stdout).toContain('waiting');
  expect(contents(place.work)).toEqual({});
  running.reply(question, 'allow');
  expect(await running.ended).toMatchObject({ status: 0, run: { status: 'done', changes: 1 } });
  expect(place.read('note.txt')).toBe('hello');
});

test('an uncaught no tells the model the step, the line and what had already changed', async () => {
  const place = makePlace();
  const script = `await tools.Write({ file_path: 'a.txt', content: 'a' });\n\nawait tools.Write({ file_path: 'b.txt', content: 'b' });`;
  const { status, run } = await place.run(script, [], {
    answer: ({ step }) => (step === 1 ? 'allow' : { answer: 'deny', reason: 'Not that one.' }),
  });
  expect(status).toBe(1);
  expect(run.result).toMatch(/step 2 \(Write\), line 3: Declined: .*Not that one\./);
  expect(run.result).toMatch(/already taken effect.*\n- step 1, Write: .*a\.txt/);
  expect(contents(place.work)).toEqual({ 'a.txt': 'a' });
});

test('with nobody to answer, the answer is no, and a caught no is still counted', async () => {
  const place = makePlace();
  const ended = await place.run(
    `try { await tools.Write(${JSON.stringify(WRITE)}) } catch (error) { return [error.name] }`,
  );
  expect(ended).toMatchObject({ status: 4, value: ['Declined'] });
  expect(ended.run.result).toContain('1 declined');
  expect(ended.events.at(-1)).toBe(ended.run);
  expect(ended.events.map(({ seq }) => seq - ended.events[0].seq)).toEqual(ended.events.map((_, index) => index));
});

test('"run" lasts for the run, and "always" for the work folder', async () => {
  const place = makePlace({ files: { ...numbered(3), 'other/x.txt': 'x' } });
  const count = async (answer: string, args: string[] = []) =>
    (await place.run(RENAME_ALL.replace('LS({})', 'LS({ glob: "*.txt" })'), args, { answer: () => answer })).questions
      .length;
  expect(await count('allow')).toBe(3);
  expect(await count('run')).toBe(1);
  expect(await count('always')).toBe(1);
  expect(await count('allow')).toBe(0);
  expect(await count('allow', ['--workspace', 'other'])).toBe(1);
});

test('a wrong answer line is explained, and the question goes on waiting', async () => {
  const place = makePlace();
  const running = place.startScript(`await tools.Write(${JSON.stringify(WRITE)})`, [], { answer: () => undefined });
  const { question } = await running.event(asked);
  running.child.stdin.write(`yes\n{"question":"${question}","answer":"maybe"}\n{"question":"q0","answer":"allow"}\n`);
  running.reply({ question }, 'allow');
  const { status, stderr } = await running.ended;
  expect(stderr.trim().split('\n')).toEqual([
    expect.stringContaining('not JSON'),
    expect.stringContaining('"answer" must be one of'),
    'No question q0 is waiting.',
  ]);
  expect(status).toBe(0);
});

test.each(['SIGINT', 'SIGTERM'] as const)('%s answers a waiting question with no', async (signal) => {
  const place = makePlace();
  const running = place.startScript(`try { await tools.Write(${JSON.stringify(WRITE)}) } catch {} while (true);`, [], {
    answer: () => undefined,
  });
  await running.event(asked);
  running.child.kill(signal);
  const { status, events, run } = await running.ended;
  expect([status, run.status]).toEqual([130, 'stopped']);
  expect(events.find(({ type }) => type === 'question.answered')).toMatchObject({ answer: 'deny', by: 'stop' });
  expect(contents(place.work)).toEqual({});
});
