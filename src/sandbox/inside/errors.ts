import { codeOf } from '../../protocol/problem.ts';
import { adviceForMissing, adviceForUnawaited } from '../advice.ts';
import { MAX_MESSAGE_CHARS } from '../limits.ts';
import type { ScriptError } from '../sandbox.ts';
import { bounded, readable } from './values.ts';

export const SCRIPT_FILE = 'script';

/** Stands in for an error where only the calling line is wanted, which spares formatting a stack. */
class LineProbe {
  declare stack: unknown;
}

/** Leaves only the script's own frames in every stack trace: the others would name Whelk's folder. */
export function hideOtherFrames(): void {
  const isOwn = (site: NodeJS.CallSite) => site.getFileName() === SCRIPT_FILE;
  Error.prepareStackTrace = (error, sites) => {
    if (error instanceof LineProbe) return sites.find(isOwn)?.getLineNumber();
    const frames = sites
      .filter(isOwn)
      .map((site) => `\n    at ${SCRIPT_FILE}:${site.getLineNumber()}:${site.getColumnNumber()}`);
    return Error.prototype.toString.call(error) + frames.join('');
  };
}

/** Gives the line of the script that called `callee`, or 0. Finding it is slow, so that waits until it is asked for. */
export function callingLine(callee: (...given: never[]) => unknown): () => number {
  const probe = new LineProbe();
  Error.captureStackTrace(probe, callee);
  return () => Number(probe.stack) || 0;
}

/** Whatever the script threw, which may fight being read. */
export function describeError(thrown: unknown): ScriptError {
  try {
    if (!(thrown instanceof Error))
      return { name: 'Error', message: bounded(readable(thrown).text, MAX_MESSAGE_CHARS) };
    const line = Number(/\n {4}at script:(\d{1,6})/.exec(String(thrown.stack))?.[1]);
    const name = bounded(String(thrown.name), MAX_MESSAGE_CHARS);
    return { name, message: bounded(advised(thrown), MAX_MESSAGE_CHARS), ...(line ? { line } : {}) };
  } catch {
    return { name: 'Error', message: 'The script threw a value that cannot be read.' };
  }
}

function advised(error: Error): string {
  if (codeOf(error)?.startsWith('ERR_VM_DYNAMIC_IMPORT'))
    return `import() is not available. ${adviceForMissing('import')}`;
  const message = String(error.message);
  const missing = error instanceof ReferenceError ? /^(\w+) is not defined$/.exec(message)?.[1] : undefined;
  const advice = missing ? adviceForMissing(missing) : adviceForUnawaited(message);
  return advice ? `${message}. ${advice}` : message;
}
