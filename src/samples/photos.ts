import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withDate } from './photos-exif.ts';

/** Two are from the same second and one has no date, as in any real folder. */
const SAMPLES: readonly (readonly [name: string, takenAt?: string])[] = [
  ['DSC_0412.JPG', '2019-07-14T06:12:45'],
  ['DSC_0413.JPG', '2019-07-14T20:48:03'],
  ['IMG_2031.jpg', '2021-04-03T09:30:17'],
  ['IMG_2032.jpg', '2021-04-03T22:05:51'],
  ['IMG_2033.jpg', '2021-04-04T13:21:08'],
  ['IMG_2034.jpg', '2021-04-04T13:21:08'],
  ['P1050877.jpg', '2016-10-22T18:02:39'],
  ['P1050901.jpg', '2016-10-23T07:41:26'],
  ['hills (copy).jpg', '2023-01-08T23:15:00'],
  ['holiday final 2.jpg', '2022-08-19T11:57:34'],
  ['photo.jpg', '2024-05-30T15:56:01'],
  ['scan.jpg'],
];

/** Fills a folder with small, real JPEGs under a camera's names, and gives the names. Overwrites nothing. */
export async function makeSamplePhotos(folder: string): Promise<string[]> {
  const { picture } = await import('./photos-picture.ts');
  mkdirSync(folder, { recursive: true });
  return SAMPLES.map(([name, takenAt], number) => {
    const jpeg = picture(number);
    writeFileSync(join(folder, name), takenAt ? withDate(jpeg, takenAt) : jpeg, { flag: 'wx' });
    return name;
  });
}
