import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeSamplePhotos } from '../../src/samples/photos.ts';
import { calling, scripting } from '../support/model.ts';
import { needsData, TEST_DATA } from '../support/needs.ts';
import { makePlace, type Place } from '../support/place.ts';
import { treeOf } from '../support/tree.ts';
import { lastRequest, serve } from './chatting.ts';

const RENAME = String.raw`const files = await tools.LS({});
const taken = new Set(files.map(({ name }) => name));
let undated = 0;
for (const { name } of files) {
  const { takenAt } = await tools.FileInfo({ file_path: name });
  if (!takenAt) { undated++; continue; }
  const [stem, extension] = [takenAt.replace('T', '_').replaceAll(':', '-'), name.match(/\.\w+$/)[0]];
  let to = stem + extension;
  for (let n = 2; taken.has(to); n++) to = stem + '_' + n + extension;
  taken.add(to);
  await tools.Move({ from: name, to });
}
return { renamed: files.length - undated, undated };`;

/** Has the model rename the photos, sees that it learnt nothing of them, undoes it, and gives the names that they had. */
async function renameAndUndo(place: Place, counts: object) {
  const server = await serve([scripting(RENAME, 'Rename photos'), 'They are renamed.']);
  place.configure(server.settings);
  const before = treeOf(place.work);
  const asked = await place.whelk(['ask', 'rename every photo by its date', '--mode', 'edits']);
  expect(asked).toMatchObject({ status: 0, stdout: 'They are renamed.\n' });
  expect(asked.stderr).toMatch(
    /Rename photos.*whelk undo.*\n2 steps · 200 tokens in, 20 out · Reply: whelk ask --chat/s,
  );
  expect(server.requests.map(({ results }) => results)).toEqual([
    [],
    [expect.stringContaining(JSON.stringify(counts))],
  ]);
  const renamed = readdirSync(place.work);
  const details = [...Object.keys(before), ...renamed, ...renamed.flatMap((name) => name.match(/^[\d-]{10}/) ?? [])];
  // The tools' descriptions hold a date as an example. They go out before any photo is read, and stay the same.
  const [{ tools, ...first }, { tools: later, ...second }] = server.requests.map(({ body }) => body);
  expect(later).toEqual(tools);
  expect(details.filter((detail) => JSON.stringify([first, second]).includes(detail))).toEqual([]);
  expect((await place.whelk(['undo', '--yes'])).status).toBe(0);
  expect(treeOf(place.work)).toEqual(before);
  return renamed;
}

test("renames the sample photos in one tool step, and none of their details reach the model's server", async () => {
  const place = makePlace();
  await makeSamplePhotos(place.work);
  expect(await renameAndUndo(place, { renamed: 11, undated: 1 })).toContain('2021-04-04_13-21-08_2.jpg');
});

describe(...needsData('photos from real cameras'), () => {
  test('are renamed in the same way', async () => {
    const place = makePlace();
    cpSync(join(TEST_DATA, 'photos'), place.work, { recursive: true, preserveTimestamps: true });
    const rows = readFileSync(join(TEST_DATA, 'photos.tsv'), 'utf8').split('\n').slice(1, -1);
    const wanted = rows
      .map((row) => row.split('\t') as [string, string])
      .map(([file, at]) => (at ? file.replace(/.*(?=\.)/, at.replace('T', '_').replaceAll(':', '-')) : file));
    expect((await renameAndUndo(place, { renamed: 17, undated: 2 })).sort()).toEqual(wanted.sort());
  });
});

test('carries on a chat, takes a request from standard input, and prints nothing harmful', async () => {
  const server = await serve(['The word is heron.', 'Still \u001b]0;heron\u0007.']);
  const place = makePlace({ settings: server.settings });
  const { events } = await place.whelk(['ask', '--json', 'Think', 'of a word']);
  expect(events.find(({ type }) => type === 'turn.started')).toMatchObject({ text: 'Think of a word' });
  expect(events.at(-1)).toMatchObject({ type: 'turn.ended', status: 'done', usage: { inputTokens: 100 } });
  const { stdout } = await place.whelk(['ask', '--chat', events[0].chat, '-'], { stdin: '\ufeffWhich word?\r\n' });
  expect(stdout).toMatch(/^Still .*heron/);
  expect(stdout).not.toContain('\u001b');
  expect(lastRequest(server).body.messages.slice(2)).toEqual([
    { role: 'assistant', content: 'The word is heron.' },
    { role: 'user', content: 'Which word?' },
  ]);
});

test('gives an exit status for a declined call, a failure, the bound and Stop', async () => {
  const server = await serve([calling('Write', { file_path: 'a.txt', content: '' }), 'As you like.', { status: 401 }]);
  const place = makePlace({ settings: { ...server.settings, turnSteps: 2 } });
  expect(await place.whelk(['ask', 'Write'])).toMatchObject({ status: 4, stderr: expect.stringContaining('is no') });
  expect(await place.whelk(['ask', 'Fail'])).toMatchObject({ status: 1, stderr: expect.stringContaining('a key') });
  server.play(() => calling('LS'));
  expect(await place.whelk(['ask', 'Loop'])).toMatchObject({ status: 3, stderr: expect.stringContaining('turnSteps') });
  server.play([{ text: 'Thinking ', fault: 'stall' }]);
  const stopped = place.start(['ask', '--json', 'Think']);
  await stopped.event(({ type }) => type === 'message.text');
  stopped.child.kill('SIGINT');
  expect(await stopped.ended).toMatchObject({ status: 130 });
  expect(readdirSync(place.work)).toEqual([]);
});

test('names what is missing, and uses no variable that the settings do not name', async () => {
  const server = await serve();
  const providers = {
    bare: { kind: 'anthropic', baseUrl: server.url },
    named: { kind: 'openai', baseUrl: server.url, apiKeyEnv: 'UNSET_KEY' },
    codex: { kind: 'codex', program: '/nowhere/codex' },
  };
  const place = makePlace({ settings: { providers }, env: { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'b' } });
  const cases = {
    'No model is set up yet': ['Hello'],
    'The request is empty': [' '],
    '"gpt" is not a model': ['Hello', '--model', 'gpt'],
    'no provider called "other". You have: bare, named, codex': ['Hello', '--model', 'other/one'],
    '"bare" has no key': ['Hello', '--model', 'bare/one'],
    'The variable UNSET_KEY': ['Hello', '--model', 'named/one'],
    'cannot find Codex at /nowhere/codex': ['Hello', '--model', 'codex/one'],
  };
  for (const [message, args] of Object.entries(cases)) {
    const { status, stderr } = await place.whelk(['ask', ...args]);
    expect([status, ...stderr.trimEnd().split('\n')]).toEqual([2, expect.stringContaining(message)]);
  }
  expect([...server.requests, ...server.others]).toEqual([]);
});
