import { existsSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { openSecrets } from '../../src/store/secrets.ts';
import { contents } from '../runs/support.ts';
import { makePlace } from '../support/place.ts';

const EDITS = ['--mode', 'edits'];
const FILES = { gone: 'a-deleted-secret', edited: 'an-edited-secret', long: 'a-long-secret '.repeat(1000) };
const CHORE = `
  await tools.Read({ file_path: 'long' });
  await tools.Delete({ path: 'gone' });
  await tools.Write({ file_path: 'edited', content: 'new' });
  throw new Error('left unfinished');`;

/** The names of the home's files that hold this text. */
const holding = (home: string, text: string) =>
  Object.entries(contents(home)).flatMap(([path, bytes]) => (bytes?.includes(text) ? [path] : []));

test('a backup brings back the home with its Undo, scripts and settings, and no secrets unless asked', async () => {
  const place = makePlace({ files: FILES, settings: { undo: { days: 90 } } });
  const modified = statSync(join(place.work, 'gone')).mtimeMs;
  const { run } = await place.run(CHORE, EDITS);
  await place.whelk(['scripts', 'save', run.run, 'mine']);
  await openSecrets(place.home).set('key', 'a-planted-key');
  const [plain, sealed] = [join(place.root, 'plain.backup'), join(place.root, 'sealed.backup')];
  expect((await place.whelk(['backup', plain])).status).toBe(0);
  expect((await place.whelk(['backup', sealed, '--secrets'])).status).toBe(0);
  expect(statSync(plain).mode & 0o777).toBe(0o600);
  expect(readFileSync(sealed, 'latin1')).not.toContain('a-planted-key');

  rmSync(place.home, { recursive: true });
  expect((await place.whelk(['restore', plain])).status).toBe(0);
  expect(await openSecrets(place.home).get('key')).toBeUndefined();
  expect(JSON.parse(readFileSync(join(place.home, 'config.json'), 'utf8'))).toEqual({ undo: { days: 90 } });
  expect(existsSync(join(place.home, 'scripts/mine.js'))).toBe(true);
  expect((await place.whelk(['undo', '--yes'])).status).toBe(0);
  expect(contents(place.work)).toEqual(FILES);
  expect(statSync(join(place.work, 'gone')).mtimeMs).toBeCloseTo(modified, 1);

  expect(await place.whelk(['restore', sealed])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--force'),
  });
  const { stderr } = await place.whelk(['restore', sealed, '--force']);
  expect(existsSync(join(/ is in (.+)\.$/m.exec(stderr)![1], 'whelk.db'))).toBe(true);
  expect(await openSecrets(place.home).get('key')).toBe('a-planted-key');
});

test('a backup never overwrites, and a damaged one changes nothing', async () => {
  const place = makePlace({ files: FILES });
  await place.run(CHORE, EDITS);
  expect(await place.whelk(['backup', 'long'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('exists already'),
  });
  const file = (await place.whelk(['backup', place.root])).stdout.trim();
  truncateSync(file, statSync(file).size - 5000);
  const before = contents(place.home);
  for (const bad of [file, 'long'])
    expect(await place.whelk(['restore', bad, '--force'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Nothing was changed'),
    });
  expect(contents(place.home)).toEqual(before);
});

test('Undo and the journal last as long as the setting says, and the story says when they have expired', async () => {
  const place = makePlace({ files: FILES });
  const { run } = await place.run(CHORE, EDITS);
  const age = (days: number) => {
    using record = new DatabaseSync(join(place.home, 'whelk.db'));
    const time = new Date(Date.now() - days * 86_400_000);
    record.exec(`UPDATE ledger SET kept_at = '${time.toISOString()}'; UPDATE journal SET at_ms = ${time.getTime()}`);
  };
  age(29);
  expect((await place.whelk(['runs'])).stdout).not.toContain('expired');
  expect(holding(place.home, 'a-deleted-secret')).toHaveLength(1);
  age(31);
  expect((await place.whelk(['show', run.run])).stdout).toContain('Undo expired');
  expect(holding(place.home, 'a-deleted-secret')).toEqual([]);
  expect(holding(place.home, 'a-long-secret '.repeat(100))).toEqual([]);
  const expired = expect.stringContaining('expired');
  expect(await place.whelk(['undo', run.run, '--yes'])).toMatchObject({ status: 1, stdout: expired });
  expect(await place.whelk(['resume'])).toMatchObject({ status: 1, stderr: expired });
});

test('deleting a chat deletes all that it read and kept, and nothing of another chat', async () => {
  const place = makePlace({ files: { ...FILES, other: 'another-chat' } });
  const { run } = await place.run(CHORE, EDITS);
  await place.run(`await tools.Delete({ path: 'other' })`, EDITS);
  expect(holding(place.home, '-secret').length).toBeGreaterThan(2);
  expect((await place.whelk(['forget', '--chat', run.chat])).status).toBe(2);
  expect((await place.whelk(['forget', '--chat', run.chat, '--yes'])).status).toBe(0);
  expect(holding(place.home, '-secret')).toEqual([]);
  await place.whelk(['undo', '--yes']);
  expect(contents(place.work)).toEqual({ edited: 'new', long: FILES.long, other: 'another-chat' });
});

test('a newer or damaged record is refused untouched', async () => {
  const place = makePlace();
  const file = join(place.home, 'whelk.db');
  new DatabaseSync(file).exec('PRAGMA user_version = 999');
  for (const [bytes, cause] of [
    [readFileSync(file), 'format 999'],
    [Buffer.from('not a database '.repeat(100)), 'it is damaged'],
  ] as const) {
    writeFileSync(file, bytes);
    expect(await place.whelk(['runs'])).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
    expect(readFileSync(file).equals(bytes)).toBe(true);
  }
  expect(statSync(place.home).mode & 0o777).toBe(0o700);
});
