import { posix } from 'node:path';
import { type Command, forEachChild, parse, type Redirect, type SyntaxNode } from 'unbash';
import { type Arg, isKnown, operands, plain, readWord, startingVariables, UNKNOWN, unknownArg } from './words.ts';
import { SHELLS, shellTextOf, startedBy } from './wrappers.ts';

/** How many shells within shells are followed. */
const MAX_DEPTH = 8;

/** One program that a command starts. */
export interface Step {
  /** Without its folder. */
  program: string;
  /** As it was written. */
  name: Arg;
  args: Arg[];
  /** The folder that it runs in, as `cd` was given it. */
  cwd: string;
  /** Its input comes from another program. */
  piped: boolean;
  /** The program that starts it, such as `xargs`. */
  parent?: Step;
}

export interface Parsed {
  /** False if any part has a syntax error, or is nested too deeply. */
  whole: boolean;
  steps: Step[];
  redirects: { target: Arg; cwd: string; writes: boolean }[];
  /** The variables that it sets. */
  assigned: string[];
  /** It defines a function, which can give a name a new meaning. */
  defines: boolean;
  /** A function starts itself in a pipeline. */
  forks: boolean;
}

/** `path` as seen from `cwd`. */
export const from = (cwd: string, path: string): string => (/^[/~]/.test(path) ? path : `${cwd}/${path}`);

export function parseCommand(command: string): Parsed {
  const parsed: Parsed = { whole: true, steps: [], redirects: [], assigned: [], defines: false, forks: false };
  const variables = startingVariables();
  let [cwd, piped, depth] = ['.', false, 0];

  function follow(text: string): void {
    const before = cwd;
    if (++depth > MAX_DEPTH) parsed.whole = false;
    else visit(parse(text));
    [cwd, depth] = [before, depth - 1];
  }

  function addStep([name, ...args]: Arg[], parent?: Step): void {
    if (!name) return;
    const step: Step = { program: posix.basename(name.text), name, args, cwd, piped, parent };
    parsed.steps.push(step);
    if (step.program === 'cd' || step.program === 'pushd') cwd = from(cwd, operands(args)[0]?.text ?? '~');
    for (const words of startedBy(step.program, args)) addStep(words, step);
    const text = shellTextOf(step.program, args);
    if (text && isKnown(text)) follow(text.text);
  }

  function visitCommand(node: Command): void {
    forEachChild(node, visit);
    if (!node.name) return;
    const args = node.args.map((arg) => (arg.type === 'Word' ? readWord(arg, variables) : plain(arg.text)));
    const name = readWord(node.name, variables);
    addStep([name, ...args]);
    if (!SHELLS.has(posix.basename(name.text))) return;
    for (const redirect of node.redirects) {
      if (redirect.type === 'HereDoc') follow(redirect.body.text);
      if (redirect.type === 'HereString' && redirect.target) follow(readWord(redirect.target, variables).text);
    }
  }

  function addRedirect({ operator, target: word }: Redirect): void {
    const target = word ? readWord(word, variables) : unknownArg();
    if (operator.endsWith('&') && /^(?:\d+-?|-)$/.test(target.text)) return;
    parsed.redirects.push({ target, cwd, writes: operator.includes('>') });
  }

  function assign(name: string, value: Arg | undefined): void {
    parsed.assigned.push(name);
    variables.set(name, value ?? plain(UNKNOWN));
  }

  function visitScoped(node: SyntaxNode): void {
    const [before, firstStep] = [{ cwd, piped }, parsed.steps.length];
    forEachChild(node, (child) => {
      if (node.type === 'Pipeline' && node.commands.indexOf(child as Command) > 0) piped = true;
      visit(child);
    });
    ({ cwd, piped } = before);
    if (node.type !== 'Function') return;
    parsed.defines = true;
    parsed.forks ||= parsed.steps.slice(firstStep).some((step) => step.piped && step.program === node.name.value);
  }

  function visit(node: SyntaxNode): void {
    if (node.type === 'Script' && node.errors?.length) parsed.whole = false;
    if (node.type === 'Redirect') addRedirect(node);
    if (node.type === 'Assignment') {
      assign(node.name, node.value.type === 'Word' ? readWord(node.value, variables) : undefined);
    }
    if (node.type === 'For') {
      const words = node.wordlist?.map((word) => readWord(word, variables)) ?? [];
      const several = { text: `{${words.map(({ text }) => text).join(',')}}`, glob: true, loose: true };
      assign(node.name.value, words.length > 1 ? several : words[0]);
    }
    if (node.type === 'Command') visitCommand(node);
    else if (['Subshell', 'Pipeline', 'Function', 'CommandExpansion'].includes(node.type)) visitScoped(node);
    else forEachChild(node, visit);
  }

  try {
    follow(command);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    parsed.whole = false;
  }
  return parsed;
}
