import type { Parsed, Step } from './parse.ts';
import { type Arg, hasOption, names, operands } from './words.ts';
import { isWrapper, SHELLS, shellTextOf } from './wrappers.ts';

/** No argument makes these write a file or start a program. */
const READERS = names(`
  ls cat tac head tail wc grep egrep fgrep cut paste join comm diff cmp tr nl rev fold fmt expand unexpand column
  od hexdump strings stat du df pwd cd echo true false : test [ basename dirname realpath readlink which type
  whoami id groups uname arch nproc uptime free locale printenv seq expr factor bc cal sleep numfmt jq set exit
  md5sum md5 sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum cksum sum zcat bzcat xzcat zgrep zipinfo
  pdfinfo pdffonts break continue wait
`);

const GIT_READERS = names(`
  status log diff show blame shortlog describe rev-parse rev-list ls-files ls-tree cat-file grep merge-base
  count-objects name-rev show-ref for-each-ref check-ignore whatchanged
`);

/** Variables that change how text looks. One in lower case is the script's own; any other may change what runs. */
const HARMLESS_VARIABLE = /^(?:[a-z_][a-z0-9_]*|LC_[A-Z]+|LANG|TZ|IFS|NO_COLOR|COLUMNS)$/;
const DISCARDS = /^\/dev\/(?:null|stdout|stderr)$/;
const SYSTEM_PROGRAM = /^(?:(?:\/usr)?\/bin\/)?[^/]+$/;

const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|/(?:[^/\\\n[]|\\.|\[[^\]/\n]*\])*/I?)`;
const SUBSTITUTION = String.raw`s(?<d>[/|#,:@])(?:(?:(?!\k<d>)[^\\\n[]|\\.|\[(?:(?!\k<d>)[^\]\n])*\])*\k<d>){2}[gpiI\d]*`;
/** Prints, drops and substitutes: without `w`, which writes, and `e`, which runs. */
const SED_STATEMENT = new RegExp(
  String.raw`[\s;{}]*(?:${ADDRESS}(?:,\+?${ADDRESS})?\s*!?\s*\{?\s*)?(?:${SUBSTITUTION}|[pdq=nN])\s*(?:[;\n}]+|$)`,
  'gy',
);

const texts = (args: readonly Arg[]): string[] => args.map(({ text }) => text);

function sedReads(args: readonly Arg[]): boolean {
  if (texts(args).some((text) => text.startsWith('-') && !/^(?:-[nErsuz]*e?|--quiet|--regexp-extended)$/.test(text))) {
    return false;
  }
  const given = args.filter((_, index) => /^-\w*e$/.test(args[index - 1]?.text ?? ''));
  const scripts = given.length > 0 ? given : operands(args).slice(0, 1);
  return scripts.every(({ text }) => text.replace(SED_STATEMENT, '').trim() === '');
}

const withoutSemicolonsInStrings = (program: string): string =>
  program.replace(/"(?:[^"\\\n]|\\.)*"/g, (text) => text.replaceAll(';', ''));

/** A `>` writes only after `print`, and a `|` starts a program. */
const awkReads = (args: readonly Arg[]): boolean =>
  texts(args).every((text, index) => {
    if (text.startsWith('-')) return /^-[Fv]/.test(text);
    return (
      args[index - 1]?.text === '-F' ||
      !(
        /system|getline|@|(?<!\|)\|(?!\|)/.test(text) ||
        /print(?:[^;\n]|[,\\]\s*\n)*>/.test(withoutSemicolonsInStrings(text))
      )
    );
  });

/** The subcommand of git, and what follows it. */
export function gitWords(args: readonly Arg[]): { before: string[]; name: string; rest: Arg[] } {
  let index = 0;
  while (args[index]?.text.startsWith('-')) index += /^-[Cc]$/.test(args[index]?.text ?? '') ? 2 : 1;
  return { before: texts(args.slice(0, index)), name: args[index]?.text ?? '', rest: args.slice(index + 1) };
}

function gitReads(args: readonly Arg[]): boolean {
  const { before, name, rest } = gitWords(args);
  if (before.some((text) => text.startsWith('-') && text !== '-C' && text !== '--no-pager')) return false;
  if (GIT_READERS.has(name)) return !hasOption(rest, 'O', 'output', 'open-files-in-pager', 'ext-diff');
  if (name === 'stash' || name === 'worktree' || name === 'reflog') return texts(rest).join(' ') === 'list';
  if (name === 'config') return /^(?:--get|--get-all|--list|-l|get|list)$/.test(rest[0]?.text ?? '');
  if ((name === 'branch' || name === 'tag') && /^(?:-l|--list|--(?:no-)?merged|--contains)$/.test(rest[0]?.text ?? ''))
    return operands(rest).length === rest.length - 1;
  const lists = /^(?:-[arvl]+|--(?:all|list|verbose|remotes|show-current))$/;
  return ['branch', 'tag', 'remote'].includes(name) && texts(rest).every((text) => lists.test(text));
}

/** A tag is written with `=`, `<` or `>`. Of the options that start in upper case, these write or run too. */
const isExiftoolReading = (option: string): boolean =>
  /^-(?:[A-Z][A-Za-z\d:]{2,}|json|csv|[jsnrGT])$/.test(option) &&
  !/^-(?:\w*tagsfromfile|geo\w+|srcfile|config|execute|\w*out|efile|if|api|use)\d*$/i.test(option);

const unpacksToOutput = (args: readonly Arg[]): boolean => hasOption(args, 'clt', 'stdout', 'list', 'test');

/** These read unless an argument says otherwise. */
const READS_IF = new Map<string, (args: readonly Arg[]) => boolean>([
  ['sed', sedReads],
  ['awk', awkReads],
  ['gawk', awkReads],
  ['git', gitReads],
  ['find', (args) => !texts(args).some((text) => /^-(?:delete|fprint\w*|fls)$/.test(text))],
  ['sort', (args) => !hasOption(args, 'o', 'output', 'compress-program')],
  ['shuf', (args) => !hasOption(args, 'o', 'output')],
  ['iconv', (args) => !hasOption(args, 'o', 'output')],
  ['base64', (args) => !hasOption(args, 'o', 'output')],
  ['tree', (args) => !hasOption(args, 'oR')],
  ['date', (args) => !args.some(({ text }) => /^(?:-[uR]*s|--s)/.test(text))],
  ['rg', (args) => !hasOption(args, '', 'pre', 'hostname-bin')],
  ['uniq', (args) => operands(args).length <= 1 && !args.some(({ glob }) => glob)],
  ['xxd', (args) => operands(args).length <= 1 && !args.some(({ glob }) => glob)],
  ['read', (args) => operands(args).every(({ text }) => text === '' || HARMLESS_VARIABLE.test(text))],
  ['unzip', (args) => /^-[lptvZ]q*$/.test(args[0]?.text ?? '') && operands(args).length === args.length - 1],
  [
    'tar',
    (args) =>
      /^-?[zjJv]*t[zjJv]*f$/.test(args[0]?.text ?? '') && /^[^:]+$/.test(texts(args).join()) && args.length === 2,
  ],
  ...[...names('gzip gunzip bzip2 bunzip2 xz unxz')].map((name) => [name, unpacksToOutput] as const),
  ['ffprobe', (args) => !texts(args).some((text) => /^-(?:o|report)$/.test(text))],
  ['identify', (args) => !texts(args).includes('-write')],
  ['exiftool', (args) => texts(args).every((text) => !text.startsWith('-') || isExiftoolReading(text))],
]);

const isVersionOption = (program: string, option = ''): boolean =>
  option === '--version' ||
  /^(?:python[\d.]* -V|(?:node|npm|ruby|perl|php) -v|(?:ffmpeg|java|magick|convert) -version)$/.test(
    `${program} ${option}`,
  );

function stepReads({ program, name, args }: Step): boolean {
  if (name.loose || name.glob || !SYSTEM_PROGRAM.test(name.text)) return false;
  if (READERS.has(program)) return true;
  if (program === 'printf') return args[0]?.loose === false && !args[0].text.startsWith('-v');
  if (program === 'file') return !hasOption(args, 'C', 'compile');
  if (program === 'pdftotext') return args.at(-1)?.text === '-' && args.at(-2)?.text.startsWith('-') === false;
  if (args.length === 1 && isVersionOption(program, args[0]?.text)) return true;
  // What a wrapper or a shell starts is a step of its own.
  if (program === 'xargs' || program === 'timeout' || program === 'nice' || program === 'command') return true;
  if (program === 'env') return args.every(({ text, loose }) => !loose && !/^-|=/.test(text));
  if (SHELLS.has(program)) return args[0]?.text === '-c' && shellTextOf(program, args)?.loose === false;
  if (isWrapper(program) || args.some(({ loose }) => loose)) return false;
  return READS_IF.get(program)?.(args) ?? false;
}

export function parsedOnlyReads({ whole, defines, assigned, redirects, steps }: Parsed): boolean {
  return (
    whole &&
    !defines &&
    assigned.every((name) => HARMLESS_VARIABLE.test(name)) &&
    redirects.every(({ target, writes }) =>
      writes ? !target.loose && DISCARDS.test(target.text) : !/^\/dev\/(?:tcp|udp)\//.test(target.text),
    ) &&
    steps.every(stepReads)
  );
}
