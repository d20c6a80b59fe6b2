import { shorten } from './text.ts';

const RECIPIENT_FIELDS = new Set(['to', 'cc', 'bcc']);
const MAX_RECIPIENTS = 1000;
const RECIPIENT_CHARS = 1000;
const MAX_DEPTH = 8;

/** How much of a call's input is shown, in characters: in the trail of calls, in a plan's row, and on a question. */
export const INPUT_ROOM = { trail: 800, row: 4000, question: 100_000 } as const;

/** The input with long strings and long lists shortened to about `room` characters. Its keys and recipients stay. */
export function briefInput(input: unknown, room: number): unknown {
  let left = room;

  function brief(value: unknown, depth: number, whole: boolean): unknown {
    left -= 4;
    if (typeof value === 'string') {
      const text = shorten(value, whole ? RECIPIENT_CHARS : Math.max(left / 2, room / 4) | 0);
      left -= text.length;
      return text;
    }
    if (typeof value !== 'object' || value === null) return value;
    if (depth > MAX_DEPTH) return '…';
    const entries = Object.entries(value);
    const kept: [string, unknown][] = [];
    for (const [key, item] of entries) {
      const spared = whole ? kept.length < MAX_RECIPIENTS : kept.length < (depth === 0 ? 30 : 3) && left > -room;
      const recipients = depth === 0 && RECIPIENT_FIELDS.has(key);
      if (left < 0 && !spared && !recipients) continue;
      left -= key.length;
      kept.push([shorten(key, room), brief(item, depth + 1, whole || recipients)]);
    }
    const more = entries.length - kept.length;
    if (more > 0) kept.push(['…', `… ${more} more`]);
    return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
  }

  return brief(input, 0, false);
}
