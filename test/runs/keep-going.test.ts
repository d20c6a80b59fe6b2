import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withDate } from '../../src/samples/photos-exif.ts';
import { picture } from '../../src/samples/photos-picture.ts';
import { FULL_SIZE } from '../support/needs.ts';
import { makePlace } from '../support/place.ts';
import { contents } from './support.ts';

const SORT = `
  for (const { path } of await tools.LS({ glob: '*.jpg' })) {
    const folder = (await tools.FileInfo({ file_path: path })).takenAt.slice(0, 7).replace('-', '/');
    await tools.MakeDir({ path: folder });
    await tools.Move({ from: path, to: folder + '/' + path });
  }`;

const PHOTOS = FULL_SIZE ? 5000 : 400;

test(`with Keep going, ${PHOTOS} photos are sorted as one story, with one plan and one Undo`, async () => {
  const place = makePlace();
  const jpeg = picture(0).subarray(0, 700);
  const months = Array.from({ length: 20 }, (_, index) => `${2020 + (index % 4)}-0${1 + Math.floor(index / 4)}`);
  for (let index = 0; index < PHOTOS; index++)
    place.write(`${index}.jpg`, withDate(jpeg, `${months[index % 20]}-15T12:00:00`));
  const before = contents(place.work);

  const { status, events, questions, run } = await place.run(SORT, ['--rehearse', '--keep-going'], {
    answer: () => 'allow',
  });
  expect([status, run.counts]).toEqual([0, { LS: 1, FileInfo: PHOTOS, MakeDir: PHOTOS, Move: PHOTOS }]);
  expect(new Set(events.flatMap((event) => event.run ?? []))).toEqual(new Set([run.run]));
  expect(questions.map(({ rows }) => rows.filter(({ tool }) => tool === 'Move').length)).toEqual([PHOTOS]);
  expect(months.map((month) => readdirSync(join(place.work, ...month.split('-'))).length)).toEqual(
    Array(20).fill(PHOTOS / 20),
  );

  expect((await place.whelk(['undo', '--yes'])).status).toBe(0);
  expect(contents(place.work)).toEqual(before);
}, 400_000);
