/** A syntax error, at a place counted from 1. */
export interface Fault {
  message: string;
  line: number;
  column: number;
}

export const WRAPPER_HEAD = "(async function () { 'use strict';\n";
export const WRAPPER_TAIL = '\n})';

/** The body starts on the second line, so that its columns hold. */
export function wrap(body: string): string {
  return WRAPPER_HEAD + body + WRAPPER_TAIL;
}
