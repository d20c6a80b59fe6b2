import { readdir, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { openDisk } from '../files/disk.ts';
import { absolute } from '../files/paths.ts';
import { isInWork } from '../files/within.ts';
import type { AnswerOf } from '../protocol/api.ts';
import { codeOf, NotFound, UsageProblem } from '../protocol/problem.ts';
import type { Store } from '../store/store.ts';

const PICTURE_BYTES = 30 * 1024 * 1024;
const SIGNATURE_BYTES = 12;

/** Formats that every browser shows, and that cannot hold a script. */
const SIGNATURES: [RegExp, string][] = [
  [/^ffd8ff/, 'image/jpeg'],
  [/^89504e47/, 'image/png'],
  [/^47494638/, 'image/gif'],
  [/^52494646.{8}57454250/, 'image/webp'],
];

export async function readPicture(store: Store, folders: readonly string[], given: string): Promise<Response> {
  const disk = openDisk(store, folders);
  const files = disk.files();
  const { path } = files.place(given);
  const mayShow = isInWork(path, disk.ground.folders) && !disk.ground.guarded.whyNoAccess(path);
  const start =
    mayShow && files.stat(path)?.type === 'file' ? await files.readPart(path, 0, SIGNATURE_BYTES) : undefined;
  const type = SIGNATURES.find(([signature]) => signature.test(start?.toString('hex') ?? ''))?.[1];
  if (!type) throw new NotFound("There is no such picture in this chat's work folders.");
  const bytes = await files.read(path, { maxBytes: PICTURE_BYTES });
  return new Response(bytes as Buffer<ArrayBuffer>, { headers: { 'Content-Type': type } });
}

/** Leaves out hidden and protected folders. */
export async function listFolders(store: Store, given: string): Promise<AnswerOf<'GET /folders'>> {
  const { ground } = openDisk(store, [store.userHome]);
  const unusable = (error: unknown): never => {
    const isMissing = ['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '');
    throw new UsageProblem(isMissing ? `There is no folder ${given}.` : `Whelk cannot open ${given}.`);
  };
  // A pasted path may come with spaces or quotes around it.
  const bare = given.trim().replace(/^(["'])(.+)\1$/, '$2');
  const path = await realpath(absolute(ground, given))
    .catch(() => realpath(absolute(ground, bare)))
    .catch(unusable);
  const why = ground.guarded.whyNoAccess(path);
  if (why) throw new UsageProblem(`Whelk does not work in ${given}, because ${why}.`);
  const folders = (await readdir(path, { withFileTypes: true }).catch(unusable))
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'))
    .map(({ name }) => ({ name, path: join(path, name) }))
    .filter((folder) => !ground.guarded.whyNoAccess(folder.path))
    .sort((one, other) => one.name.localeCompare(other.name));
  return { path, parent: dirname(path) === path ? undefined : dirname(path), folders };
}
