import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeAll } from '../../test/guard/scene.ts';
import { makePlace } from '../../test/support/place.ts';
import { openSkills } from './skills.ts';

const PLAIN = '---\nname: tidy\ndescription: Tidies up\nallowed-tools: Read, Bash(git add:*)\n---\n\nBe neat.\n';

function withSkill(content, more = {}) {
  const { home } = makePlace();
  writeAll(join(home, 'skills/one'), { 'SKILL.md': content, ...more });
  return openSkills(home);
}

test.each([
  ['as it is usually written', PLAIN],
  ['with a byte-order mark and Windows line ends', `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', Buffer.from(`\ufeff${PLAIN}`, 'utf16le')],
  ['with spaces between the tools', PLAIN.replace('Read,', 'Read')],
  ['with a list of tools', PLAIN.replace(' Read,', '\n  - Read\n  -')],
  ['with the key spelt another way', PLAIN.replace('allowed-tools', 'allowedTools')],
  ['with no-break spaces in its header', PLAIN.replaceAll(': ', ':\u00a0')],
])('a skill is read %s', async (_, content) => {
  expect(await withSkill(content).load('tidy')).toMatchObject({
    ...{ description: 'Tidies up', text: 'Be neat.' },
    allowedTools: ['Read', 'Bash(git add:*)'],
  });
});

test('a description may hold a colon, and no list of tools differs from an empty one', async () => {
  const skill = await withSkill('---\ndescription: Use when: it is untidy\n---\nA').load('one');
  expect(skill).toMatchObject({ description: 'Use when: it is untidy', allowedTools: null });
  expect((await withSkill('---\nallowed-tools:\n---\nA').load('one')).allowedTools).toEqual([]);
});

test.each([
  ['no header', 'Be neat.', 'must start with a header'],
  ['a header with no end', PLAIN.replace('\n---', ''), 'must start with a header'],
  ['no space after a key', PLAIN.replace('tools: ', 'tools:'), 'line 4'],
  ['a key twice', PLAIN.replace('name: tidy', 'allowed-tools: Delete'), 'unique'],
  ['tools that are no names', PLAIN.replace(' Read, Bash(git add:*)', '\n  Read: yes'), 'a list of tool names'],
  ['too much text', PLAIN + 'a'.repeat(200_000), '200,000 bytes'],
])('a skill with %s is left out, so that it cannot lose its hold', async (_, content, cause) => {
  expect(await withSkill(content).list()).toEqual({ skills: [], problems: [expect.stringContaining(cause)] });
});

test("a skill's further files are read, and nothing outside its folder", async () => {
  const skills = withSkill(PLAIN, { 'forms/a.md': 'A form', '../../config.json': '{}' });
  const skill = await skills.load('tidy');
  symlinkSync(join(skills.folder, '../config.json'), join(skill.folder, 'link'));
  expect([skills.filesOf(skill), skills.readFile(skill, 'forms/a.md')]).toEqual([['forms/a.md'], 'A form']);
  for (const file of ['../../config.json', 'link']) expect(() => skills.readFile(skill, file)).toThrow('has no file');
});
