import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { needs } from './needs.ts';
import type { Place } from './place.ts';

export const needsOffice = (suite: string) => needs(suite, ['soffice'], 'sudo apt-get install libreoffice-calc');

/** Every sheet as `<file>-<sheet>.csv` in UTF-8, with quotation marks on exactly the cells that LibreOffice holds as text. */
export const AS_TYPED_CSV = 'csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true,true,false,false,false,-1';

/** Has LibreOffice open files of the work folder and save them in its folder `office`. One start takes seconds. */
export async function convert(place: Place, format: string, files: string[], more: string[] = []) {
  const profile = `-env:UserInstallation=${pathToFileURL(join(place.root, 'office-profile'))}`;
  const args = [profile, '--headless', ...more, '--convert-to', format, '--outdir', 'office', ...files];
  await promisify(execFile)('soffice', args, { cwd: place.work, env: place.env });
}
