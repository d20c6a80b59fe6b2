import type { Word, WordPart } from 'unbash';

/** Stands for text that only running the command would tell. No real argument can hold it. */
export const UNKNOWN = '\0';

/** A word of a command, without its quotes. `$HOME` is written `~`, and `$PWD` is written `.`. */
export interface Arg {
  text: string;
  /** It holds a wildcard or braces that the shell expands. */
  glob: boolean;
  /** The shell could turn it into an option that nobody wrote. */
  loose: boolean;
}

/** The likely value of each variable. Good enough to see danger, never to show that there is none. */
export type Variables = Map<string, Arg>;

export const plain = (text: string): Arg => ({ text, glob: false, loose: false });
export const unknownArg = (): Arg => ({ text: UNKNOWN, glob: false, loose: true });
export const isKnown = ({ text }: Arg): boolean => !text.includes(UNKNOWN);

function joined(args: readonly Arg[]): Arg {
  const [first] = args;
  return {
    text: args.map(({ text }) => text).join(''),
    glob: args.some(({ glob }) => glob),
    loose: args.some(({ loose }) => loose) || first?.glob === true || (first?.text === '' && args.length > 1),
  };
}

/** The likely output of the few commands whose output is a path. */
function outputOf(command: string, variable: (name: string) => Arg): Arg {
  if (command === 'pwd') return variable('PWD');
  if (/^mktemp(?: [^;|&`(\n]*)?$/.test(command)) return variable('TMPDIR');
  const [, program] = /^(?:which|command -v) ([\w.-]+)$/.exec(command) ?? [];
  return program === undefined ? unknownArg() : { text: program, glob: false, loose: true };
}

function readPart(part: WordPart, variables: Variables): Arg {
  const variable = (name: string): Arg => ({ ...(variables.get(name) ?? unknownArg()), loose: true });
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return plain(part.value);
    case 'DoubleQuoted':
    case 'LocaleString':
      return joined(part.parts.map((inner) => readPart(inner, variables)));
    case 'Glob':
    case 'ExtendedGlob':
    case 'BraceExpansion':
      return /[$`]/.test(part.text) ? unknownArg() : { text: part.text, glob: true, loose: false };
    case 'SimpleExpansion':
      return variable(part.text.slice(1));
    case 'ParameterExpansion':
      return part.operation || part.prefix || part.index ? unknownArg() : variable(part.parameter);
    case 'CommandExpansion':
      return outputOf(part.text.replace(/^(?:\$\(|`)\s*|\s*[)`]$/g, ''), variable);
    case 'ProcessSubstitution':
      return plain('/dev/fd/63');
    default:
      return unknownArg();
  }
}

export function readWord(word: Word, variables: Variables): Arg {
  return word.parts ? joined(word.parts.map((part) => readPart(part, variables))) : plain(word.value);
}

export const startingVariables = (): Variables =>
  new Map([
    ['HOME', plain('~')],
    ['PWD', plain('.')],
    ['TMPDIR', plain('/tmp/private')],
  ]);

/** Whether one of the short options in `letters`, or a long one of `names`, is given. A long one may be cut short. */
export function hasOption(args: readonly Arg[], letters: string, ...names: string[]): boolean {
  return args.some(({ text }) => {
    if (!text.startsWith('--')) return text.startsWith('-') && [...text.slice(1)].some((one) => letters.includes(one));
    const given = text.slice(2).split('=')[0] ?? '';
    return given !== '' && names.some((name) => name.startsWith(given));
  });
}

export function operands(args: readonly Arg[]): Arg[] {
  const end = args.findIndex(({ text }) => text === '--');
  return args.filter(({ text }, index) => (end >= 0 && index > end) || text === '-' || !text.startsWith('-'));
}

export const names = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));
