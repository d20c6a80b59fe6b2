import { shorten } from '../text.ts';

const LINE_CHARS = 160;

/** A call that has no words of its own is known by the values of its input. */
export function callText({ summary, input }: { summary?: string; input: unknown }): string {
  if (summary) return summary;
  const values = typeof input === 'object' && input !== null ? Object.values(input) : [input];
  return shorten(values.filter((value) => typeof value === 'string').join(', '), LINE_CHARS);
}
