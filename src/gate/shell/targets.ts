import { resolve } from 'node:path';
import { from, type Parsed, type Step } from './parse.ts';
import { type Arg, hasOption, isKnown, names, operands, plain } from './words.ts';
import { isWrapper } from './wrappers.ts';

/** A path that a command names: absolute, with wildcards if `glob` is set. */
export interface Target {
  path: string;
  glob: boolean;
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
const DELETERS = names('rm unlink shred srm trash');
const CHANGE_ALL = names('mv rmdir mkdir touch tee truncate chmod chown chgrp');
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

/** What a `find` that deletes would delete. Of its tests only a plain `-name` is followed. */
function foundBy({ args }: Step): { deleted: Arg[]; changed: Arg[] } {
  const starts = startsOfFind(args);
  const tests = args.flatMap(({ text }, index) => (NARROWS.test(text) ? [{ text, value: args[index + 1]?.text }] : []));
  const narrowing = tests.filter(({ value }) => value !== '*');
  const [only] = narrowing;
  if (!only) return { deleted: starts, changed: starts };
  const byName = narrowing.length === 1 && only.text === '-name' && !args.some(({ text }) => /^(?:!|-not)$/.test(text));
  const deleted = starts.map((start) => ({ ...start, text: `${start.text}/**/${only.value}`, glob: true }));
  return { deleted: byName ? deleted : [], changed: starts };
}

function touchedBy(step: Step, steps: readonly Step[]): { deleted?: Arg[]; changed?: Arg[] } {
  const { program, args, parent } = step;
  const given = operands(args);
  if (program === 'find' && args.some(({ text }) => text === '-delete')) return foundBy(step);
  if (DELETERS.has(program)) {
    const feeder = parent?.program === 'xargs' && parent.piped ? steps[steps.indexOf(parent) - 1] : parent;
    return feeder?.program === 'find' ? foundBy(feeder) : { deleted: given, changed: given };
  }
  if (program === 'dd')
    return { changed: args.flatMap(({ text }) => (text.startsWith('of=') ? [plain(text.slice(3))] : [])) };
  if (program === 'sed' && hasOption(args, 'i', 'in-place')) return { changed: given.slice(1) };
  if (CHANGE_LAST.has(program)) return { changed: given.slice(-1) };
  return CHANGE_ALL.has(program) ? { changed: given } : {};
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
  const locate = (cwd: string, args: readonly Arg[] = []): Target[] =>
    args.flatMap(({ text, glob }) => {
      const path = from(cwd, text).replace(/^~(?=\/|$)/, () => userHome);
      return text === '' || path.includes('\0') ? [] : [{ path: resolve(folders[0] ?? '/', path), glob }];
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
    const { deleted, changed } = touchedBy(step, steps);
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
