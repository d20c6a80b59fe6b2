import { readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makePlace } from '../../test/support/place.ts';
import { openSettings } from './settings.ts';

function withFile(content: string | Buffer) {
  const { home } = makePlace();
  writeFileSync(join(home, 'config.json'), content);
  return openSettings(home);
}

const TYPED = '\uFEFF// Mine\r\n{\r\n  "tools": { "off": ["Bash",], }, /* é */\r\n}\r\n';

test.each([
  ['UTF-8', Buffer.from(TYPED)],
  ['UTF-16', Buffer.from(TYPED, 'utf16le')],
  ['Windows-1252', Buffer.from(TYPED.slice(1), 'latin1')],
])('comments, trailing commas and Windows line ends are read from %s, and a change keeps the comments', (_, bytes) => {
  const settings = withFile(bytes);
  expect(settings.current().tools.off).toEqual(['Bash']);
  expect(settings.set(['undo', 'days'], 7)).toMatchObject({ undo: { days: 7 }, tools: { off: ['Bash'] } });
  expect(readFileSync(settings.path, 'utf8')).toMatch(/\/\/ Mine[\s\S]*\/\* é \*\//);
});

test.each([
  ['{\n"tools": {\n"of": []}}', 'line 3: "tools.of" is not a setting'],
  ['{\n"undo": { "days": "7" }}', 'line 2: "undo.days" is wrong: expected number'],
  ['{\n"rules": [{\n"verdict": "ask" }]}', 'line 2: "rules.0.tool" is missing'],
  ['{"tools": {},\n"tools": {}}', 'line 2: "tools" is given twice'],
  ['{\n\n"model" "a/b"}', 'line 3: this is not valid JSON'],
  ['[]', 'line 1: the settings must be one object'],
])('%j is reported as: %s', (text, message) => {
  const settings = withFile(text);
  expect(settings.current).toThrow(message);
  expect(() => settings.set(['undo', 'days'], 7)).toThrow(message);
  expect(readFileSync(settings.path, 'utf8')).toBe(text);
});

test('settings that are a link are changed where the link leads', () => {
  const settings = withFile('{}');
  renameSync(settings.path, `${settings.path}.kept`);
  symlinkSync(`${settings.path}.kept`, settings.path);
  settings.set(['undo', 'days'], 7);
  expect(JSON.parse(readFileSync(`${settings.path}.kept`, 'utf8'))).toEqual({ undo: { days: 7 } });
});
