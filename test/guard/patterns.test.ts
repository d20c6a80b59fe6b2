import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MODES } from '../../src/protocol/effect.ts';
import { needsDovecot } from '../support/dovecot.ts';
import { manyFiles, needsCommands, openScene, startMail, startSites } from './scene.ts';

const range = (from: number, to: number) => Array.from({ length: to - from }, (_, n) => from + n);
const remove = 'tools.Delete({ path: `many/${n}.txt` }).catch(() => {})';
const loop = (from: number, to: number) => `for (const n of [${range(from, to)}]) await ${remove}`;
const left = ({ work }) => readdirSync(join(work, 'many')).length;

test('the 50th delete asks in Full trust, however the deletes are made', async () => {
  const { chat } = await openScene();
  const ways = [
    (one) => one.run(loop(0, 60)),
    (one) => one.run(`await Promise.all([${range(0, 60)}].map((n) => ${remove}))`),
    async (one) => {
      await one.run(loop(0, 20));
      for (const n of range(20, 30)) await one.use('Delete', { path: `many/${n}.txt` });
      await one.run(loop(30, 60));
    },
  ];
  for (const way of ways) {
    const one = chat({ mode: 'full', files: manyFiles(60) });
    await way(one);
    const reason = 'This would make 50 things deleted in this turn.';
    expect(one.questions).toMatchObject([{ rule: 'pattern', reason, input: { path: 'many/49.txt' } }]);
    expect(left(one)).toBe(11);
  }
});

test('a yes covers the next batch, a no holds for the run, and a new turn counts afresh', async () => {
  const one = (await openScene()).chat({ files: manyFiles(50), answer: 'allow' });
  await one.run(loop(0, 25));
  one.answer = 'deny';
  await one.run(loop(25, 35));
  await one.run(loop(29, 35));
  expect(one.questions.map(({ input }) => input.path)).toEqual([9, 19, 29, 29].map((n) => `many/${n}.txt`));
  await one.say('Some more.');
  await one.run(loop(29, 38));
  expect([one.questions.length, left(one)]).toEqual([4, 12]);
});

test('the very same append asks at the 5th', async () => {
  const one = (await openScene()).chat({ mode: 'full' });
  await one.run('for (;;) await tools.Write({ file_path: "log", content: "a", append: true })');
  expect(one.questions).toMatchObject([{ rule: 'pattern', step: 5 }]);
});

describe(...needsCommands('commands'), () => {
  test('what a command would delete is counted with the rest', async () => {
    const one = (await openScene()).chat({ files: manyFiles(20) });
    await one.run(loop(0, 4));
    expect(await one.fate('Bash', { command: 'rm many/[4-8].txt' })).toBe('allow');
    expect(await one.fate('Bash', { command: 'find many -name 9.txt -delete' })).toBe('pattern');
    expect(left(one)).toBe(11);
  });

  test('wiping the work folder asks in Full trust, and again after a yes to its plan', async () => {
    const one = (await openScene()).chat({ mode: 'full', files: manyFiles(3) });
    one.answer = ({ rule }) => (rule === 'plan' ? 'allow' : 'deny');
    await one.run('await tools.Bash({ command: "rm -r ./*" })', { rehearse: true });
    expect([one.questions.map(({ rule }) => rule), left(one)]).toEqual([['plan', 'breaker'], 3]);
  });
});

describe(...needsDovecot('mail'), () => {
  test('300 sends started together raise their questions in order, one at a time', async () => {
    const { mail, env, smtp } = await startMail();
    const { chat, whelk } = await openScene({ settings: { mail }, env });
    const sends = `await Promise.allSettled([${range(1, 301)}].map((n) =>
      tools.MailSend({ to: [\`p\${n}@example.net\`], subject: 'Hello', text: 'Hello' })))`;

    const marked = chat({ answer: ({ step }) => (step % 100 === 0 ? 'allow' : 'deny') });
    await marked.use('LS');
    await marked.run(sends);
    expect(marked.questions.map(({ input }) => input.to[0])).toEqual(range(1, 301).map((n) => `p${n}@example.net`));
    const cards = whelk.store.events.read(marked.id, { types: ['question.asked', 'question.answered'] });
    expect(cards.map(({ type }) => type)).toEqual(range(0, 300).flatMap(() => ['question.asked', 'question.answered']));
    expect(smtp.messages.flatMap(({ to }) => to)).toEqual([100, 200, 300].map((n) => `p${n}@example.net`));

    const unmarked = chat({ answer: ({ step }) => (step < 40 ? 'allow' : 'deny') });
    await unmarked.run(sends);
    expect(unmarked.questions.map(({ rule, step }) => `${rule} ${step}`)).toEqual(['pattern 20', 'pattern 40']);
    expect(smtp.messages.length).toBe(3 + 39);
  });

  test("the day's messages are counted across chats, and stop at 500", async () => {
    const { mail, env, smtp } = await startMail();
    const { chat, whelk } = await openScene({ settings: { mail }, env });
    const [earlier, effect] = [chat().id, { kind: 'send-mail', summary: 'Send' }];
    for (const n of range(0, 498)) {
      whelk.store.ledger.begin({ call: `d${n}`, chat: earlier, turn: 't', tool: 'MailSend', effect });
      whelk.store.ledger.settle(`d${n}`, 'done', []);
    }
    const run = await chat({ mode: 'full' }).run(`await Promise.all([1, 2, 3].map((n) =>
      tools.MailSend({ to: [\`p\${n}@example.net\`], subject: 'Hello', text: 'Hello' })))`);
    expect([run.declined, run.result]).toEqual([1, expect.stringContaining('500 messages in the last 24 hours')]);
    expect(run.result).toContain('step 3');
    expect(smtp.messages.flatMap(({ to }) => to)).not.toContain('p3@example.net');
  });

  test('a list of calls gets the same verdicts made directly and from a script', async () => {
    const { mail, env } = await startMail();
    const { site, collector, web } = await startSites({ '*': '<a href="/next">Next</a>' });
    const rules = [{ verdict: 'ask', tool: 'Copy' }];
    const { chat, place } = await openScene({ settings: { mail, web, rules, tools: { off: ['Grep'] } }, env });
    const file = fc.constantFrom('a.txt', 'b.txt', 'many/1.txt', '.envrc', join(place.user, 'c.txt'));
    const url = fc.constantFrom(site.url('/1'), site.url('/2'), site.url('/next'), collector.url());
    const to = fc.subarray(['me@example.org', 'ann@example.net'], { minLength: 1 });
    const of = (tool: string, input: object) =>
      fc.tuple(fc.constant(tool), fc.record(input, { noNullPrototype: true }));
    const [text, yes] = [fc.constant('a'), fc.constant(true)];
    const call = fc.oneof(
      of('Read', { file_path: file }),
      of('Grep', { pattern: text }),
      of('Write', { file_path: file, content: text, append: fc.boolean() }),
      of('Copy', { from: file, to: file }),
      of('Move', { from: file, to: file }),
      of('Delete', { path: fc.oneof(file, fc.constant('many')), recursive: yes }),
      of('WebFetch', { url }),
      of('MailSend', { to, subject: text, text }),
    );
    const rulesSeen = new Set();

    async function verdicts(mode: string, answers: string[], make: (one) => Promise<string[]>) {
      const one = chat({ mode, files: { 'a.txt': 'a', ...manyFiles(10) } });
      one.answer = ({ answers: offered }) => {
        const answer = answers[one.questions.length % answers.length];
        return offered.includes(answer) ? answer : 'allow';
      };
      const ends = await make(one);
      await one.end();
      for (const { rule } of one.questions) rulesSeen.add(rule);
      const asked = one.questions.map(({ rule, reason, summary }) => [rule, reason, summary]);
      return JSON.stringify({ ends, asked, marks: one.marks }, null, 1).replaceAll(one.work, '.');
    }

    const answers = fc.array(fc.constantFrom('allow', 'always', 'deny'), { minLength: 1, maxLength: 4 });
    const calls = fc.array(call, { minLength: 8, maxLength: 14 });
    const property = fc.asyncProperty(fc.constantFrom(...MODES), answers, calls, async (mode, answers, calls) => {
      const direct = await verdicts(mode, answers, async (one) => {
        const ends = [];
        for (const [tool, input] of calls) ends.push((await one.call(tool, input)).status);
        return ends;
      });
      const scripted = await verdicts(mode, answers, (one) =>
        one.value(`const ends = [];
          for (const [tool, input] of ${JSON.stringify(calls)})
            ends.push(await tools[tool](input).then(() => 'done', (e) => e.name === 'Declined' ? 'declined' : 'failed'));
          return ends`),
      );
      expect(scripted).toBe(direct);
    });
    await fc.assert(property, { seed: 4, numRuns: 15, endOnFailure: true });
    expect([...rulesSeen].sort()).toEqual(['after-reading', 'mode', 'pattern', 'yours']);
  });
});
