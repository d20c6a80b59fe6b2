import { resolve } from 'node:path';
import { isInWork } from '../../files/within.ts';
import { from, type Parsed, type Step } from './parse.ts';
import { type Arg, hasOption, isKnown, names, operands, plain } from './words.ts';
import { isWrapper } from './wrappers.ts';

/** A path that a command names: absolute, with wildcards if `glob` is set. */
export interface Target {
  path: string;
  glob: boolean;
  /** Some of what it stands for may be left alone. */
  atMost?: boolean;
}

export interface Targets {
  /** Every word that could be a path. */
  named: Target[];
  /** Whether it reads no file beyond those named and what is below them. */
  namesAll: boolean;
  changed: Target[];
  deleted: Target[];
  /** It formats or overwrites a disk. */
  erasesDisk: boolean;
}

export interface Where {
  folders: readonly string[];
  userHome: string;
}

const DISK = /^\/dev\/(?:sd|hd|vd|xvd|nvme|mmcblk|r?disk|mapper|md\d|dm-)/;
const FORMATS = /^(?:mkfs(?:\..+)?|mke2fs|mkswap|newfs.*|wipefs|blkdiscard|[sc]?fdisk|s?gdisk|parted)$/;
const DELETERS = names('rm unlink shred srm trash truncate');
const CHANGE_ALL = names('mv rmdir mkdir touch tee chmod chown chgrp');
const CHANGE_LAST = names('cp ln install rsync');
/** Their words are text, not files. */
const READ_NOTHING = names(
  'echo printf true false : pwd date sleep seq expr basename dirname tr set exit which whoami uname',
);
/** They show the contents of no file but those that they are given. */
const READ_NAMED = names(`
  ls cat tac head tail cut paste join comm cmp nl rev fold fmt column od hexdump xxd strings stat du df cd test [ uniq
  base64 md5sum sha1sum sha256sum cp mv rm ln mkdir rmdir touch tee chmod read wc sort diff
`);
/** Tests that make `find` pass over some files. */
const NARROWS = /^-(?:i?name|i?path|i?regex|i?wholename|empty|size|[acm](?:time|min)|newer\w*|perm|user|samefile)$/;

function startsOfFind(args: readonly Arg[]): Arg[] {
  const rest = args.filter(({ text }) => !/^-[HLP]$/.test(text));
  const end = rest.findIndex(({ text }) => /^[-(!]/.test(text));
  const starts = end < 0 ? rest : rest.slice(0, end);
  return starts.length > 0 ? starts : [plain('.')];
}

/** An argument that stands for more than the command is likely to touch. */
type Reach = Arg & { atMost?: boolean };

interface Touched {
  deleted?: Reach[];
  changed?: Arg[];
}

const anyCase = (name: string): string =>
  name.includes('[') ? '*' : name.replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);

/** What a `find` that deletes would delete. Of its tests only those of a name are followed. */
function foundBy({ args }: Step): Touched {
  const starts = startsOfFind(args);
  const has = (pattern: RegExp): boolean => args.some(({ text }) => pattern.test(text));
  const tests = args
    .flatMap(({ text }, index) => (NARROWS.test(text) ? [{ text, value: args[index + 1]?.text ?? '' }] : []))
    .filter(({ value }) => value !== '*');
  if (tests.length === 0) return { deleted: starts, changed: starts };
  const [negated, either] = [has(/^(?:!|-not)$/), has(/^-or?$/)];
  if (has(/^-empty$/) && !negated && !either) return { changed: starts };
  const byName = tests.filter(({ text }) => /^-i?name$/.test(text));
  const exact = !negated && byName.length === tests.length && (either || tests.length === 1);
  const followed = exact ? byName : byName.slice(0, negated || either ? 0 : 1);
  const patterns = followed.map(({ text, value }) => (text === '-iname' ? anyCase(value) : value));
  const deleted = starts.flatMap((start) =>
    patterns.length === 0
      ? start
      : patterns.map((name) => ({ ...start, text: `${start.text}/**/${name}`, glob: true })),
  );
  return { deleted: deleted.map((one) => ({ ...one, atMost: !exact })), changed: starts };
}

/** Where a part of a name cannot be told, it could be anything. */
const widest = (arg: Arg): Reach =>
  isKnown(arg) ? arg : { ...arg, text: arg.text.replace(/\0+/g, '*'), glob: true, atMost: true };

function touchedBy(step: Step, steps: readonly Step[], leavesWork: (arg: Arg) => boolean): Touched {
  const { program, args, parent } = step;
  const given = operands(args);
  if (program === 'find' && args.some(({ text }) => text === '-delete')) return foundBy(step);
  if (DELETERS.has(program)) {
    const feeder = parent?.program === 'xargs' && parent.piped ? steps[steps.indexOf(parent) - 1] : parent;
    return feeder?.program === 'find' ? foundBy(feeder) : { deleted: given.map(widest), changed: given };
  }
  if (program === 'git' && given[0]?.text === 'rm' && !hasOption(args, 'n', 'cached', 'dry-run'))
    return { deleted: given.slice(1).map(widest) };
  if (program === 'mv' && !hasOption(args, 't', 'target-directory') && given.slice(-1).some(leavesWork))
    return { deleted: given.slice(0, -1), changed: given };
  if (program === 'rsync' && args.some(({ text }) => text.startsWith('--del')))
    return { deleted: given.slice(-1).map((one) => ({ ...one, atMost: true })), changed: given.slice(-1) };
  if (program === 'dd')
    return { changed: args.flatMap(({ text }) => (text.startsWith('of=') ? [plain(text.slice(3))] : [])) };
  if (program === 'sed' && hasOption(args, 'i', 'in-place')) return { changed: filesOfSed(args) };
  if (CHANGE_LAST.has(program)) return { changed: given.slice(-1) };
  return CHANGE_ALL.has(program) ? { changed: given } : {};
}

/** On macOS, an empty word follows `-i`. */
function filesOfSed(args: readonly Arg[]): Arg[] {
  const rest = args.filter(({ text }, index) => text !== '' && !/^-[nEr]*[ef]$/.test(args[index - 1]?.text ?? ''));
  return operands(rest).slice(args.some(({ text }) => /^-[nEr]*[ef]$/.test(text)) ? 0 : 1);
}

function readsOnlyNamed({ program, args }: Step): boolean {
  if (READ_NOTHING.has(program)) return true;
  if (!args.every(isKnown) || args.some(({ text }) => /^--\w.*=|^-[tf]./.test(text) && text.includes('/')))
    return false;
  if (hasOption(args, '', 'files0-from')) return false;
  if (program === 'grep') return !hasOption(args, 'rRdf', 'recursive', 'dereference-recursive', 'directories', 'file');
  return READ_NAMED.has(program) || (isWrapper(program) && program !== 'xargs');
}

export function targetsOf({ whole, steps, redirects }: Parsed, { folders, userHome }: Where): Targets {
  const locate = (cwd: string, args: readonly Reach[] = []): Target[] =>
    args.flatMap(({ text, glob, atMost }) => {
      const path = from(cwd, text).replace(/^~(?=\/|$)/, () => userHome);
      return text === '' || path.includes('\0') ? [] : [{ path: resolve(folders[0] ?? '/', path), glob, atMost }];
    });
  const targets: Targets = {
    named: redirects.flatMap(({ cwd, target }) => locate(cwd, [target])),
    changed: redirects.flatMap(({ cwd, target, writes }) => (writes ? locate(cwd, [target]) : [])),
    deleted: [],
    namesAll:
      whole &&
      steps.every((step) => readsOnlyNamed(step) && !step.name.text.includes('/')) &&
      [...steps, ...redirects].every(({ cwd }) => !cwd.includes('\0')) &&
      redirects.every(({ target }) => isKnown(target)),
    erasesDisk: false,
  };
  for (const step of steps) {
    const { deleted, changed } = touchedBy(step, steps, (arg) =>
      locate(step.cwd, [arg]).some(({ path }) => !isInWork(path, folders)),
    );
    if (!READ_NOTHING.has(step.program)) targets.named.push(...locate(step.cwd, operands(step.args)));
    targets.deleted.push(...locate(step.cwd, deleted));
    targets.changed.push(...locate(step.cwd, changed));
    targets.erasesDisk ||=
      FORMATS.test(step.program) ||
      (step.program === 'diskutil' && /erase|zero|partition/i.test(step.args[0]?.text ?? ''));
  }
  targets.erasesDisk ||= targets.changed.some(({ path }) => DISK.test(path));
  return targets;
}
