import { codeOf } from '../../../protocol/problem.ts';
import { exifDate } from './exif.ts';
import { heicDate } from './heic.ts';
import { movieDate } from './movie.ts';
import { jpegDate, pngDate, webpDate } from './pictures.ts';
import type { Source } from './source.ts';

const READERS: Record<string, (file: Source) => Promise<string | undefined>> = {
  'image/jpeg': jpegDate,
  'image/png': pngDate,
  'image/webp': webpDate,
  'image/tiff': exifDate,
  'image/x-adobe-dng': exifDate,
  'image/heic': heicDate,
  'image/avif': heicDate,
  'video/quicktime': movieDate,
  'video/mp4': movieDate,
};

/** The camera's local time. It follows offsets through the file, so a video of any size costs a few small reads. */
export async function takenAt(mime: string, file: Source): Promise<string | null> {
  try {
    return (await READERS[mime]?.(file)) ?? null;
  } catch (error) {
    // An offset that points past the end, or packed text that does not unpack: a damaged file has no date.
    if (error instanceof RangeError || codeOf(error)?.startsWith('Z_')) return null;
    throw error;
  }
}
