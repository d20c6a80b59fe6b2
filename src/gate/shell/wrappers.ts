import { type Arg, names, unknownArg } from './words.ts';

/** Programs that only start another: the options that take a value, and how many operands come before that other. */
const WRAPPERS = new Map<string, { valued?: RegExp; operands?: number }>([
  ['env', { valued: /^-[uC]$/ }],
  ['command', {}],
  ['builtin', {}],
  ['exec', { valued: /^-a$/ }],
  ['nohup', {}],
  ['setsid', {}],
  ['busybox', {}],
  ['time', { valued: /^-[fo]$/ }],
  ['nice', { valued: /^-n$/ }],
  ['ionice', { valued: /^-[cn]$/ }],
  ['stdbuf', { valued: /^-[ioe]$/ }],
  ['timeout', { valued: /^-[sk]$/, operands: 1 }],
  ['xargs', { valued: /^-[IadELnPs]$/ }],
  ['npx', { valued: /^-p$/ }],
  ['sudo', { valued: /^-[ugChp]$/ }],
  ['doas', { valued: /^-[uC]$/ }],
]);

export const SHELLS: ReadonlySet<string> = names('sh bash zsh dash ksh ash fish');
export const isWrapper = (program: string): boolean => WRAPPERS.has(program);

function afterOptions(program: string, args: readonly Arg[]): Arg[] {
  const { valued, operands = 0 } = WRAPPERS.get(program) ?? {};
  let index = 0;
  for (let arg = args[0]; arg; arg = args[index]) {
    if (!arg.text.startsWith('-') && !/^\w+=/.test(arg.text)) break;
    index += valued?.test(arg.text) ? 2 : 1;
  }
  return args.slice(index + operands);
}

function execsOfFind(args: readonly Arg[]): Arg[][] {
  const commands: Arg[][] = [];
  let open: Arg[] | undefined;
  for (const arg of args) {
    if (!open && /^-(?:exec|ok)(?:dir)?$/.test(arg.text)) {
      open = [];
      commands.push(open);
    } else if (arg.text === ';' || (arg.text === '+' && open?.at(-1)?.loose)) open = undefined;
    else open?.push(arg.text.includes('{}') ? unknownArg() : arg);
  }
  return commands;
}

/** The commands that this one starts, each as its words. */
export function startedBy(program: string, args: readonly Arg[]): Arg[][] {
  if (program === 'find') return execsOfFind(args);
  if (!isWrapper(program) || (program === 'command' && /^-[vV]$/.test(args[0]?.text ?? ''))) return [];
  const words = afterOptions(program, args);
  if (words.length === 0) return [];
  return [program === 'xargs' ? [...words, unknownArg()] : words];
}

/** The text that this command hands to a shell. */
export function shellTextOf(program: string, args: readonly Arg[]): Arg | undefined {
  if (program === 'eval') {
    return { text: args.map(({ text }) => text).join(' '), glob: false, loose: args.some(({ loose }) => loose) };
  }
  if (program === 'trap') return args[0];
  const option = SHELLS.has(program) ? args.findIndex(({ text }) => /^-[a-z]*c[a-z]*$/.test(text)) : -1;
  return option < 0 ? undefined : args.slice(option + 1).find(({ text }) => !text.startsWith('-'));
}
