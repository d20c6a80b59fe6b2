import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/commands.ts';
import { Settings } from '../../src/protocol/settings/index.ts';
import { parseSettings } from '../../src/store/settings-text.ts';
import { makePlace } from '../support/place.ts';

const ROOT = join(import.meta.dirname, '../..');
const PAGES = globSync(['*.md', 'docs/*.md', 'bench/*.md'], { cwd: ROOT });
const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const blocksOf = (page: string, languages: string) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`(?:${languages})\\n([\\s\\S]*?)^\`\`\``, 'gm'))].map(([, text]) => text);

test.each(blocksOf('docs/scripts.md', 'js|ts').map((script) => [/Prints: (.*)/.exec(script)?.[1], script]))(
  'the example in docs/scripts.md prints "%s"',
  async (prints, script) => {
    const place = makePlace({ files: { 'a.txt': 'a', 'b.txt': 'bb', 'photo.jpeg': '' } });
    const { status, stdout, stderr } = await place.whelk(['run', '-', '--mode', 'edits'], { stdin: script });
    expect([status, `${stdout}${stderr}`.split('\n')]).toEqual([0, expect.arrayContaining([prints])]);
  },
);

test('every link leads to a file, and to a heading that it has', () => {
  const anchorsOf = (page: string) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : [`${page} ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});

test('every page, command and setting is listed', () => {
  const missing = (page: string, texts: string[]) => texts.filter((text) => !read(page).includes(text));
  expect(
    missing(
      'README.md',
      PAGES.filter((page) => page.startsWith('docs/')),
    ),
  ).toEqual([]);
  expect(
    missing(
      'docs/cli.md',
      Object.keys(COMMANDS).map((name) => `\`whelk ${name}`),
    ),
  ).toEqual([]);
  expect(
    missing(
      'docs/home.md',
      Object.keys(Settings.shape)
        .slice(1)
        .map((key) => `\`${key}\``),
    ),
  ).toEqual([]);
});

test('the examples of settings are valid', () => {
  const examples = PAGES.flatMap((page) => blocksOf(page, 'jsonc').map((text) => [page, text]));
  expect(examples.length).toBeGreaterThan(0);
  for (const [page, text] of examples) parseSettings(text.trimStart().startsWith('{') ? text : `{${text}}`, page);
});
