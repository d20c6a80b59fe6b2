const fold = (name: string): string => name.normalize('NFKC').toLowerCase().replace(/\W/g, '');

/** Whether `tools.off` names this tool. Someone who typed "bash" means Bash, and must not be left with it on. */
export function isOff(off: readonly string[], tool: string): boolean {
  return off.some((name) => fold(name) === fold(tool));
}
