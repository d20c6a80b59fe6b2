import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { contents, numbered, RENAME_ALL } from '../runs/support.ts';
import { openInProcess } from '../support/in-process.ts';
import { makePlace } from '../support/place.ts';

test('ten processes on one new home, two of them in one folder, leave a consistent record', async () => {
  const place = makePlace({
    files: Object.assign({ 'shared/log': '' }, ...Array.from({ length: 8 }, (_, index) => numbered(20, `${index}/`))),
  });
  const append = (who: string) =>
    `for (let n = 0; n < 20; n++) await tools.Write({ file_path: 'log', content: '${who}' + n + ' ', append: true })`;
  const ends = await Promise.all([
    ...Array.from({ length: 8 }, (_, index) =>
      place.run(RENAME_ALL, ['--mode', 'edits', '--workspace', String(index)]),
    ),
    ...['a', 'b'].map((who) => place.run(append(who), ['--mode', 'edits', '--workspace', 'shared'])),
  ]);
  expect(ends.map(({ status, run }) => [status, run.changes])).toEqual(Array(10).fill([0, 20]));
  for (let index = 0; index < 8; index++)
    expect(contents(join(place.work, String(index)))).toEqual(numbered(20, 'new-'));
  expect(new Set(place.read('shared/log').trim().split(' ')).size).toBe(40);

  using record = new DatabaseSync(join(place.home, 'whelk.db'));
  const all = (sql: string) =>
    record
      .prepare(sql)
      .all()
      .map((row) => ({ ...row }));
  expect(all('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  expect(all('SELECT state, count(*) AS calls FROM ledger GROUP BY state')).toEqual([{ state: 'done', calls: 200 }]);
  expect(all('SELECT count(*) = max(seq) AS whole FROM events GROUP BY chat')).toEqual(Array(10).fill({ whole: 1 }));
  expect(all(`SELECT 1 FROM events WHERE body ->> 'status' = 'interrupted' UNION ALL SELECT 1 FROM turns`)).toEqual([]);
});

test('another process leaves a live run alone, and can answer its question and stop it', async () => {
  const place = makePlace({ files: numbered(3) });
  const running = place.startScript(RENAME_ALL, [], { answer: () => undefined });
  const first = await running.event(({ type }) => type === 'question.asked');
  const { whelk } = await openInProcess(place);
  expect(whelk.store.runs.get(first.run)?.state.status).toBe('waiting');
  expect(await place.whelk(['undo', first.run, '--yes'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/running/),
  });

  expect(whelk.store.live.reply(first.question, { answer: 'allow' })).toBe(true);
  await running.event(({ type, step }) => type === 'question.asked' && step === 3);
  expect(whelk.stopRun(first.run)).toBe(true);
  expect(await running.ended).toMatchObject({ status: 130, run: { status: 'stopped', changes: 1 } });
});

test('a process that follows the log misses nothing after the latest chat is deleted', async () => {
  const place = makePlace();
  const { run } = await place.run('return 1');
  const { whelk } = await openInProcess(place);
  const heard: any[] = [];
  const unsubscribe = whelk.store.events.subscribe((event) => heard.push(event));
  await place.whelk(['forget', '--chat', run.chat, '--yes']);
  const later = await place.run('return 2');
  whelk.store.others.check();
  unsubscribe();
  expect(heard).toEqual(whelk.store.events.read(later.run.chat));
});
