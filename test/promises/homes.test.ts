import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FORMAT_VERSION } from '../../src/store/schema.ts';
import { openSecrets } from '../../src/store/secrets.ts';
import { makePlace } from '../support/place.ts';
import { treeOf } from '../support/tree.ts';
import { unpack } from './archive.ts';

const HOMES = join(import.meta.dirname, 'homes');
const formats = Array.from({ length: FORMAT_VERSION }, (_, index) => `format-${index + 1}.json.br`);

test('every format has its home', () => {
  expect(readdirSync(HOMES).sort()).toEqual(formats.toSorted());
});

describe.each(formats)('%s', (name) => {
  test.each(['as it was left', 'from its backup'])(
    'opens whole %s, and can be resumed, redone and undone',
    async (how) => {
      const place = makePlace();
      const { start, done, undone } = unpack(readFileSync(join(HOMES, name)), place.root);
      const succeed = async (...args: string[]) => {
        const ended = await place.whelk(args);
        expect(ended.status, ended.stderr).toBe(0);
        return ended;
      };
      if (how === 'from its backup') {
        rmSync(place.home, { recursive: true });
        await succeed('restore', join(place.root, 'home.backup'));
      }

      const runs = (await succeed('runs', '--json')).events;
      expect(runs).toMatchObject([
        { status: 'interrupted' },
        { run: undone.run, undo: 'undone' },
        { result: done.result },
      ]);
      expect(await openSecrets(place.home).get('sample')).toBe('a sample secret');
      expect((await succeed('allowed')).stdout).toContain('Write');
      expect((await succeed('scripts')).stdout).toContain('mine');
      const later = await place.run(
        'return [kept.long, await tools.WebFetch({ url: "http://page.invalid" }).catch((error) => error.message)]',
        ['--chat', done.chat],
      );
      expect(later.value).toEqual([13_000, expect.stringContaining('turned WebFetch off')]);

      const resumed = await place.whelk(['resume', runs[0].run, '--json'], { answer: () => 'allow' });
      expect(resumed.run.result.split('\n')[0]).toBe(place.read('resumed'));
      await succeed('redo', undone.run, '--yes');
      expect(place.read('undone')).toBe('undone');
      for (const { run } of runs) await succeed('undo', run, '--yes');
      expect(treeOf(place.work)).toEqual(start);
    },
  );
});
