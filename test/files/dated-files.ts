// The smallest file of each format that holds a camera's date.
import { crc32, deflateSync } from 'node:zlib';
import { exifBlock, withDate } from '../../src/samples/photos-exif.ts';
import { picture } from '../../src/samples/photos-picture.ts';

export const TAKEN_AT = '2019-07-14T06:12:45';

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer).reverse();
const join = (...parts: (Buffer | string | number)[]) =>
  Buffer.concat(parts.map((part) => (typeof part === 'number' ? u32(part) : Buffer.from(part, 'latin1'))));
const box = (type: string | number, ...parts: (Buffer | string | number)[]) =>
  join(join(...parts).length + 8, type, ...parts);
const chunk = (type: string, data: Buffer) => join(data.length, type, data, crc32(join(type, data)));

const exif = exifBlock(TAKEN_AT);

const png = (...chunks: Buffer[]) =>
  join(
    '\x89PNG\r\n\x1a\n',
    chunk('IHDR', join(1, 1, '\x08\0\0\0\0')),
    ...chunks,
    chunk('IDAT', deflateSync(Buffer.alloc(2))),
    chunk('IEND', Buffer.alloc(0)),
  );

function heic() {
  const item = join(6, 'Exif\0\0', exif);
  const head = (at: number) =>
    join(
      box('ftyp', 'heic', 0, 'mif1heic'),
      box(
        'meta',
        0,
        box('hdlr', 0, 0, 'pict', Buffer.alloc(13)),
        box('iinf', 0, '\0\x01', box('infe', '\x02\0\0\0', '\0\x01\0\0', 'Exif\0')),
        box('iloc', 0, '\x44\0', '\0\x01', '\0\x01\0\0\0\x01', at, item.length),
      ),
    );
  return join(head(head(0).length + 8), box('mdat', item));
}

const FROM_1904_SECONDS = 2_082_844_800;
const header = (time: string) =>
  box('mvhd', 0, Date.parse(`${time}Z`) / 1000 + FROM_1904_SECONDS, 0, 600, 600, Buffer.alloc(80));

/** As a phone writes it: the film first, UTC in the header, and local time under a key. */
const mov = join(
  box('ftyp', 'qt  ', 0, 'qt  '),
  box('mdat', Buffer.alloc(100_000)),
  box(
    'moov',
    header('2019-07-14T04:12:45'),
    box(
      'meta',
      box('hdlr', 0, 0, 'mdta', Buffer.alloc(14)),
      box('keys', 0, 1, box('mdta', 'com.apple.quicktime.creationdate')),
      box('ilst', box(1, box('data', 1, 0, `${TAKEN_AT}+0200`))),
    ),
  ),
);

const hexProfile = deflateSync(`\nexif\n${exif.length + 6}\n${join('Exif\0\0', exif).toString('hex')}\n`);

const little = (value: number) => u32(value).reverse();
const riff = (type: string, data: Buffer) => join(type, little(data.length), data, Buffer.alloc(data.length % 2));
const webp = riff('RIFF', join('WEBP', riff('VP8X', join('\x08', Buffer.alloc(9))), riff('EXIF', exif)));

function withXmp(jpeg: Buffer) {
  const packet = join(
    'http://ns.adobe.com/xap/1.0/\0<x:xmpmeta xmlns:x="adobe:ns:meta/">',
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">',
    `<rdf:Description xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:DateTimeOriginal="${TAKEN_AT}.25+02:00"/>`,
    '</rdf:RDF></x:xmpmeta>',
  );
  return join(jpeg.subarray(0, 2), '\xff\xe1', u32(packet.length + 2).subarray(2), packet, jpeg.subarray(2));
}

export const DATED: Record<string, [mime: string, bytes: Buffer]> = {
  'a.jpg': ['image/jpeg', withDate(picture(0), TAKEN_AT)],
  'exported.jpg': ['image/jpeg', withXmp(picture(0))],
  'a.webp': ['image/webp', webp],
  'a.png': ['image/png', png(chunk('eXIf', exif))],
  'old.png': ['image/png', png(chunk('zTXt', join('Raw profile type exif\0\0', hexProfile)))],
  'a.tiff': ['image/tiff', exif],
  'a.DNG': ['image/x-adobe-dng', exif],
  'a.heic': ['image/heic', heic()],
  'really a heic.jpg': ['image/heic', heic()],
  'a.mov': ['video/quicktime', mov],
  'a.mp4': ['video/mp4', join(box('ftyp', 'isom', 512, 'isommp41'), box('moov', header(TAKEN_AT)))],
};
