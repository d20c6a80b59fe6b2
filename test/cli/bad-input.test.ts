import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contents } from '../runs/support.ts';
import { makePlace } from '../support/place.ts';

const FILES = {
  'ok.js': 'return 1',
  'bad.js': 'let a = 1;\nlet b = ;',
  'long.js': `// ${'x'.repeat(40_000)}`,
  'empty.js': '',
};

async function expectOneMessage(ending: Promise<any>, status: number, cause: string) {
  const { status: actual, stdout, stderr } = await ending;
  expect({ status: actual, stdout, stderr }).toEqual({ status, stdout: '', stderr: expect.stringContaining(cause) });
  expect(stderr).not.toMatch(/^\s+at |error of its own/m);
  expect(stderr.trim().split('\n').length).toBeLessThanOrEqual(3);
}

test.each([
  ['rnu', 2, 'Did you mean run'],
  ['run', 2, "missing required argument 'script'"],
  ['run rename-fotos', 2, 'Did you mean rename-photos'],
  ['run bad.js', 2, 'line 2, column 9'],
  ['run long.js', 2, '40,000'],
  ['run empty.js', 2, 'is empty'],
  ['run ok.js --mode yolo', 2, 'ask, edits, auto, full'],
  ['run ok.js --calls 2001', 2, 'from 1 to 2000'],
  ['run ok.js --arg x', 2, 'name=value'],
  ['run ok.js --workspace missing', 2, 'it does not exist'],
  ['run ok.js --workspace ok.js', 2, 'it is a file'],
  ['run ok.js --workspace ../user/.whelk', 2, 'cannot be the work folder'],
  ['run ok.js --chat c0', 2, 'no chat c0'],
  ['ask hello', 2, 'connect'],
  ['show r0', 2, 'no run'],
  ['undo r0', 2, 'r0'],
  ['redo', 1, 'anything to redo'],
  ['resume', 1, 'no run'],
  ['scripts save r0 name', 2, 'no run r0'],
  ['serve --port 70000', 2, 'port'],
  ['mcp --workspace missing', 2, 'it does not exist'],
  ['backup missing/file', 1, 'No backup was written'],
  ['restore missing', 2, 'does not exist'],
  ['forget', 2, '--chat'],
])('whelk %s', async (line, status, cause) => {
  const place = makePlace({ files: FILES });
  await expectOneMessage(place.whelk(line.split(' ')), status, cause);
  expect(contents(place.work)).toEqual(FILES);
});

test.each(['run ok.js', 'ask hello', 'tools', 'mcp', 'demo'])('whelk %s with damaged settings', async (line) => {
  const place = makePlace({ files: FILES });
  writeFileSync(join(place.home, 'config.json'), '{\n"modle": "a/b"}');
  await expectOneMessage(place.whelk(line.split(' ')), 2, 'line 2: "modle" is not a setting');
});

test('Undo still works while the settings are damaged', async () => {
  const place = makePlace({ files: FILES });
  await place.run(`await tools.Delete({ path: 'ok.js' })`, ['--mode', 'edits']);
  writeFileSync(join(place.home, 'config.json'), '{');
  expect((await place.whelk(['undo', '--yes'])).status).toBe(0);
  expect(contents(place.work)).toEqual(FILES);
});

test.each(['../user', '/'])('the work folder %s is questioned', async (folder) => {
  const { stderr } = await makePlace({ files: FILES }).whelk(['run', 'ok.js', '--workspace', folder]);
  expect(stderr).toMatch(/whole (home folder|disk).*--workspace/);
});

test('control characters in a name never reach the terminal', async () => {
  const place = makePlace({ files: { '\x1b[2J\x07\x9bname': '' } });
  const script = `const [{ name }] = await tools.LS({}); note(name); console.log(name); await tools.Delete({ path: name })`;
  const shown = [await place.whelk(['run', '-', '--title', '\x1b]0;x'], { stdin: script })];
  shown.push(await place.whelk(['runs']), await place.whelk(['show', /r\w{10}/.exec(shown[0].stderr)![0]]));
  const all = shown.map(({ stdout, stderr }) => stdout + stderr).join('');
  expect(all).toContain('[2J');
  expect([...all].filter((char) => char !== '\n' && /\p{Cc}/u.test(char))).toEqual([]);
});

test('a tool is off however its name was typed', async () => {
  const place = makePlace({ settings: { tools: { off: [' ls ', 'ＲＥＡＤ.'] } } });
  const { run } = await place.run(`await Promise.allSettled([tools.LS({}), tools.Read({ file_path: 'a' })])`);
  expect(run.declined).toBe(2);
});
