import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { questionText } from '../../src/cli/questions/question-text.ts';
import { openInProcess } from '../support/in-process.ts';
import { makePlace } from '../support/place.ts';
import { contents, numbered, RENAME_ALL } from './support.ts';

const SORT = `for (const { name } of await tools.LS({ glob: '*.txt' }).then((all) => all.filter(({ path }) => !path.includes('/'))))
  await tools.MakeDir({ path: 'new/texts' }).then(() => tools.Move({ from: name, to: 'new/texts/' + name }), () => {});`;

test('a plan keeps the calls that change nothing, and neither shows nor counts them', async () => {
  const place = makePlace({ files: numbered(40) });
  const { run } = await openInProcess(place);
  const script = `await tools.Move({ from: 'gone', to: 'x' }).then(() => {}, () => {});\n${SORT}`;
  const { questions } = await run(script, { mode: 'ask', rehearse: true, answer: () => 'allow' });
  expect(questions).toHaveLength(1);
  expect(questions[0].rows).toHaveLength(80);
  const text = questionText(questions[0]);
  expect(text.match(/Make the folder/g)).toHaveLength(1);
  expect(text.split('\n').slice(-3)).toEqual([
    'In all: MakeDir ×1, Move ×40.',
    'Not in the plan: 1 call that would fail. gone does not exist.',
    'The script would make 41 changes, and has made none of them yet.',
  ]);
  expect(contents(join(place.work, 'new/texts'))).toEqual(numbered(40));
});

test('a row that was not shown does not make an unticked folder', async () => {
  const place = makePlace({ files: numbered(3) });
  const script = `${SORT}\nawait tools.MakeDir({ path: 'new' }).catch(() => {});`;
  const { questions, run } = await place.run(script, ['--rehearse'], {
    answer: () => ({ answer: 'allow', skip: [2] }),
  });
  expect([questions.length, run.changes, run.declined]).toEqual([1, 0, 4]);
});

test('empty folders do not count as things deleted', async () => {
  const { run } = await openInProcess(makePlace());
  const script = `for (let n = 0; n < 12; n++) await tools.Delete(await tools.MakeDir({ path: 'd' + n }));`;
  const { questions, calls } = await run(script, { mode: 'edits', answer: () => 'deny' });
  expect(questions).toEqual([]);
  expect(calls.filter(({ status }) => status === 'done')).toHaveLength(24);
});

test('a rehearsal at the highest bound is not told to resume, which would start it again', async () => {
  const script = `for (;;) await Promise.all(Array.from({ length: 50 }, () => tools.LS({})));`;
  const { run } = await makePlace().run(script, ['--rehearse', '--calls', '2000']);
  expect(run.result).toContain('split the job');
  expect(run.result).not.toContain('resume');
});

test('a terminal gets no words that are meant for a model, and one notice that nobody can answer', async () => {
  const place = makePlace({ files: numbered(5) });
  const file = join(place.root, 'rename.js');
  writeFileSync(file, RENAME_ALL);
  const unattended = await place.whelk(['run', file]);
  expect(unattended.stderr).toContain('5 declined');
  expect(unattended.stderr.match(/In ask mode|Nobody can answer/g)).toHaveLength(2);

  const { stdout, stderr } = await place.whelk(['run', file, '--mode', 'edits', '--calls', '3']);
  expect(stdout).toBe('The script met its calls bound of 3 calls.\n3 calls (LS ×1, Move ×2), 2 changes.\n');
  expect(stderr).toMatch(/Carry on: whelk resume \w+ --keep-going/);
});

test('a table that is rewritten keeps its form, and the question shows only what changes', async () => {
  const [head, ann, bob] = ['Name;Phone;Balance\r\n', 'Ann;+49 171 555;1,5\r\n', 'Bob;;-3,25\r\n'];
  const place = makePlace({ files: { 'people.csv': head + ann + ann + bob, 'page.csv': '<html>a;b' } });
  const { run } = await openInProcess(place);
  const script = `const { rows } = await tools.ReadTable({ file_path: 'people.csv' });
    for (const file_path of ['people.csv', 'page.csv']) await tools.WriteTable({ file_path, rows: rows.slice(1) });`;
  const { questions } = await run(script, { mode: 'ask', answer: () => 'allow' });
  expect(questionText(questions[0]).match(/^\s*[+-](Name|Ann|Bob)/gm)).toHaveLength(1);
  expect(place.read('people.csv')).toBe(head + ann + bob);
  expect(place.read('page.csv')).toBe('Name,Phone,Balance\nAnn,+49 171 555,1.5\nBob,,-3.25\n');
});

test('FileInfo tells a folder from a path that leads nowhere', async () => {
  const script = `const look = (file_path) => tools.FileInfo({ file_path, hash: true }).catch((error) => error.message);
    return [await look('sub/'), await look('gone/')];`;
  const { value } = await makePlace({ files: { 'sub/a.md': '' } }).run(script);
  expect(value).toMatchObject([{ path: 'sub', mime: 'inode/directory', takenAt: null }, 'gone does not exist.']);
});

test('the error of a declined call does not repeat all of a long call', async () => {
  const { run } = await openInProcess(makePlace());
  const ended = await run(`await tools.MakeDir({ path: 'long/'.repeat(150) })`, { mode: 'ask' });
  expect(ended.run.error).toMatch(/Not allowed: .{200}\. The person said no/);
});

test.each([
  ['await LS({})', 'If it is a tool, write: await tools.LS('],
  ['tools.LS({}).filter(Boolean)', 'write (await tools.LS('],
  ['for (const file of tools.LS({}));', 'write (await tools.LS('],
  ['new DOMParser()', 'tools.WebFetch({ url, select })'],
])('the slip %s gets advice', async (script, advice) => {
  const { run } = await openInProcess(makePlace());
  expect(JSON.stringify(await run(script))).toContain(advice);
});
