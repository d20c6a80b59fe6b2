import { cut } from '../protocol/text.ts';
import type { Lost } from '../sandbox/sandbox.ts';

/** Past this, logged lines are counted and not kept. */
const KEPT_CHARS = 8_000_000;
/** What keeping a line costs beyond its text, so that empty lines are bounded too. */
const LINE_OVERHEAD_CHARS = 16;

/** Text, with the number of further lines that were too many to keep. */
export interface Lines {
  text: string;
  dropped: number;
  /** What was not kept of the last line. */
  droppedChars?: number;
}

export function countLines(text: string): number {
  let lines = text === '' ? 0 : 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines += 1;
  return lines;
}

export function linesOf(text = '', [droppedChars, dropped]: Lost = [0, 0]): Lines {
  return { text, dropped, droppedChars };
}

/** Keeps the start of the log, with no gap in it, and counts the rest. */
export function collectLog(): { add(text: string, lost?: Lost): void; lines(): Lines } {
  const parts: string[] = [];
  let [room, droppedChars, dropped] = [KEPT_CHARS, 0, 0];
  return {
    add(text, lost) {
      dropped += lost?.[1] ?? 0;
      if (room <= 0) dropped += countLines(text) || 1;
      else {
        parts.push(text);
        droppedChars = lost?.[0] ?? 0;
        room = lost ? 0 : room - text.length - LINE_OVERHEAD_CHARS;
      }
    },
    lines: () => ({ text: parts.join('\n'), dropped, droppedChars }),
  };
}

export interface Room {
  chars: number;
  lines: number;
}

/** The start of `text` that fits, ending with a whole line where it holds one. */
function head(text: string, room: Room): string {
  const start = cut(text, room.chars);
  const lines = start.split('\n');
  if (start.length < text.length && lines.length > 1 && text[start.length] !== '\n') lines.pop();
  return lines.slice(0, room.lines).join('\n');
}

/** What fits, and then the true amount left out. `next` is where the rest starts, if there is any. */
export function fit({ text, dropped, droppedChars = 0 }: Lines, room: Room): { shown: string; next?: number } {
  const shown = head(text, room);
  if (shown.length === text.length && dropped === 0) return { shown };
  const rest = text.slice(shown.length);
  const restOfLine = rest.includes('\n') ? rest.indexOf('\n') : rest.length + droppedChars;
  const lines = Math.max(countLines(rest) - 1, 0) + dropped;
  const missing = [restOfLine > 0 && `${restOfLine} more characters`, lines > 0 && `${lines} more lines`];
  return {
    shown: `${shown}\n… ${missing.filter(Boolean).join(' and ')} not shown`,
    next: shown.length + (restOfLine > 0 ? 0 : 1),
  };
}
