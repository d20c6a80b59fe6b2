const ASCII = 2;
const LONG = 4;
const ENTRY_BYTES = 12;
const TAG = { make: 0x010f, model: 0x0110, exif: 0x8769, original: 0x9003 };

function entry(tag: number, type: number, count: number, value: number): Buffer {
  const bytes = Buffer.alloc(ENTRY_BYTES);
  bytes.writeUInt16BE(tag, 0);
  bytes.writeUInt16BE(type, 2);
  bytes.writeUInt32BE(count, 4);
  bytes.writeUInt32BE(value, 8);
  return bytes;
}

const directory = (entries: Buffer[]): Buffer =>
  Buffer.concat([Buffer.of(0, entries.length), ...entries, Buffer.alloc(4)]);
const directoryBytes = (entries: number): number => 2 + entries * ENTRY_BYTES + 4;

/** An EXIF block as a camera writes it, for a time such as `2008-05-30T15:56:01`. */
export function exifBlock(takenAt: string): Buffer {
  const header = Buffer.from('MM\0*\0\0\0\x08', 'latin1');
  const [make, model, date] = ['Whelk\0', 'Sample camera\0', `${takenAt.replaceAll('-', ':').replace('T', ' ')}\0`];
  const exifAt = header.length + directoryBytes(3);
  const textAt = exifAt + directoryBytes(1);
  return Buffer.concat([
    header,
    directory([
      entry(TAG.make, ASCII, make.length, textAt),
      entry(TAG.model, ASCII, model.length, textAt + make.length),
      entry(TAG.exif, LONG, 1, exifAt),
    ]),
    directory([entry(TAG.original, ASCII, date.length, textAt + make.length + model.length)]),
    Buffer.from(make + model + date, 'latin1'),
  ]);
}

/** The same JPEG with that time in it. */
export function withDate(jpeg: Buffer, takenAt: string): Buffer {
  const block = Buffer.concat([Buffer.from('Exif\0\0'), exifBlock(takenAt)]);
  const marker = Buffer.of(0xff, 0xe1, (block.length + 2) >> 8, (block.length + 2) & 0xff);
  const afterJfif = 4 + jpeg.readUInt16BE(4);
  return Buffer.concat([jpeg.subarray(0, afterJfif), marker, block, jpeg.subarray(afterJfif)]);
}
