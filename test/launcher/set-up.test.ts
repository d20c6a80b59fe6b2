import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { summarise } from '../../build/test-summary.js';
import { makePlace } from '../support/place.ts';

const ROOT = join(import.meta.dirname, '../..');
const lockfile = (version: string) => JSON.stringify({ packages: { '': {}, 'node_modules/a': { version } } });

test('npm start installs and builds only what is out of date, and runs in the folder that the person was in', () => {
  // A checkout with the real set-up scripts, a build of one file, and an npm that only makes the folder.
  const place = makePlace({
    files: {
      'package.json': '{ "type": "module" }',
      'package-lock.json': lockfile('1.0.0'),
      'src/main.js': 'console.log(process.cwd(), ...process.argv.slice(2))',
      'npm-cli.js': `import { mkdirSync } from 'node:fs'; console.log('added'); mkdirSync('node_modules', { recursive: true });`,
    },
  });
  for (const folder of ['bin', 'build']) cpSync(join(ROOT, folder), join(place.work, folder), { recursive: true });
  place.write('build/build.js', `import { cpSync } from 'node:fs'; cpSync('src', 'dist', { recursive: true });`);
  const env = { ...place.env, INIT_CWD: place.user, npm_execpath: join(place.work, 'npm-cli.js') };
  const start = () =>
    spawnSync(process.execPath, ['build/task.js', 'start', 'demo'], { cwd: place.work, env, encoding: 'utf8' });
  const [installing, building] = ['Installing the packages of Whelk…\n', 'Building Whelk…\n'];

  expect(start()).toMatchObject({ stdout: `${place.user} demo\n`, stderr: installing + building });
  expect(start()).toMatchObject({ stdout: `${place.user} demo\n`, stderr: '' });
  place.write('src/main.js', 'console.log("changed")');
  expect(start()).toMatchObject({ stdout: 'changed\n', stderr: building });
  place.write('package-lock.json', lockfile('2.0.0'));
  expect(start().stderr).toBe(installing + building);

  rmSync(join(place.work, 'node_modules'), { recursive: true });
  writeFileSync(env.npm_execpath, 'process.exit(1)');
  expect(start()).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('npm ci failed') });
});

test('the closing lines of npm test count a file that did not load, and name each skipped suite once', () => {
  const one = (status: string, suite = 'a suite') => ({ status, ancestorTitles: [suite], title: 'a test' });
  const [mail, photos] = ['mail (needs dovecot: install it)', 'photos (needs outside data: set it)'];
  const tests = [one('passed'), one('skipped', mail), one('skipped', mail), one('skipped', photos)];
  const testResults = [
    { name: join(ROOT, 'a.ts'), status: 'passed', assertionResults: tests },
    { name: join(ROOT, 'b.ts'), status: 'failed', assertionResults: [] },
  ];
  expect(summarise({ testResults })).toEqual({
    ...{ passed: 1, failed: 1 },
    ...{ skipped: [`a.ts: ${mail}`, `a.ts: ${photos}`], avoidable: [`a.ts: ${mail}`] },
  });
});

test('an install holds neither Codex nor the Claude Agent SDK', () => {
  const { packages } = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'));
  expect(Object.keys(packages).filter((path) => /@openai\/codex|claude-agent-sdk/.test(path))).toEqual([]);
});
