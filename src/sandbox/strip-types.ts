import { messageOf } from '../protocol/problem.ts';
import { type Fault, WRAPPER_HEAD, WRAPPER_TAIL, wrap } from './wrapper.ts';

/** The body with its types blanked out, so that lines and columns hold. The first use loads a parser, which is slow. */
export function stripTypes(body: string): string | Fault {
  const { emitWarning } = process;
  // Node warns on first use that the function is experimental, which is nothing the person can act on.
  process.emitWarning = () => {};
  try {
    const stripped = process.getBuiltinModule('node:module').stripTypeScriptTypes(wrap(body));
    return stripped.slice(WRAPPER_HEAD.length, -WRAPPER_TAIL.length);
  } catch (error) {
    const [place = '', ...snippet] = String((error as Error | undefined)?.stack).split('\n');
    const pointer = snippet.find((line) => /^\s*\^+\s*$/.test(line)) ?? '';
    const line = Number(/:(\d+)$/.exec(place)?.[1] ?? 2) - 1;
    return { message: messageOf(error), line, column: pointer.indexOf('^') + 1 };
  } finally {
    process.emitWarning = emitWarning;
  }
}
