import { codeOf, Problem } from '../protocol/problem.ts';

const CAUSES: Record<string, string> = {
  EACCES: 'permission is denied',
  EPERM: 'the system does not permit it',
  EBUSY: 'another program is using it',
  EDQUOT: 'your share of the disk is used up',
  EEXIST: 'something else has taken the name',
  EFBIG: 'it is too big for this disk',
  EILSEQ: 'this disk does not accept the name',
  EIO: 'the disk reported an error',
  ELOOP: 'it is a symbolic link',
  EMFILE: 'too many files are open',
  ENAMETOOLONG: 'the path is too long',
  ENOENT: 'it is no longer there',
  ENOSPC: 'the disk is full',
  ENOTEMPTY: 'a folder that is not empty is in the way',
  EROFS: 'the disk is read-only',
};

/** A system error as a `Problem`. `doing` finishes "Could not …". Any other error is left as it is. */
export function explained(error: unknown, doing: string): unknown {
  const code = codeOf(error);
  if (code === undefined || !/^E[A-Z0-9]+$/.test(code)) return error;
  return new Problem(`Could not ${doing}: ${CAUSES[code] ?? `the system answered ${code}`}.`, { cause: error });
}
