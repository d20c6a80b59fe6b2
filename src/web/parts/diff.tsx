import { createElement, Fragment, type ReactNode } from 'react';
import { Block } from './boxes.tsx';

const DIFF_LINES = 400;
const DIFF_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

/** A unified difference, without the file names at its head. */
export function Diff({ diff }: { diff: string }): ReactNode {
  const lines = diff.slice(Math.max(0, diff.search(/^@@/m))).split('\n');
  const shown = lines
    .slice(0, DIFF_LINES)
    .filter((line, index) => line !== '' && !line.startsWith('\\') && !(index === 0 && line.startsWith('@@')))
    .map((line) => createElement('span', { className: DIFF_CLASSES[line.charAt(0)] }, line[0] === '@' ? '⋯' : line));
  const rest = lines.length > DIFF_LINES && <span>{lines.slice(DIFF_LINES).join('\n')}</span>;
  return <Block className="diff">{createElement(Fragment, null, ...shown, rest)}</Block>;
}
