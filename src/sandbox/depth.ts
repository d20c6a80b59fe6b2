import { MAX_JSON_DEPTH } from './limits.ts';

/** Whether a value is nested so deeply that code which walks it could run out of stack. */
export function isTooDeep(value: unknown, levels: number = MAX_JSON_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1));
}
