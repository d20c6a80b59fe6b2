import { expect, test } from 'vitest';
import { mimeOf } from './mime.ts';

const BINARY = '\x01\0\0\x02\x03\0';

test.each([
  ['cars.CSV', 'BMW,320\n', 'text/csv'],
  ['a.xlsx', `PK${BINARY}`, 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet'],
  ['a.mkv', BINARY, 'video/x-matroska'],
  ['scan.txt', '%PDF-1.7', 'application/pdf'],
  ['main.ts', 'export {};', 'text/plain'],
  ['failed download.jpg', 'Not found', 'text/plain'],
  ['damaged.png', BINARY, 'application/octet-stream'],
  ['zip', 'Notes', 'text/plain'],
])('the type of %s', async (name, head, mime) => {
  expect(await mimeOf(name, Buffer.from(head, 'latin1'))).toBe(mime);
});
