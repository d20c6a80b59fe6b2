import { Check, Copy } from 'lucide-react';
import { createElement, Fragment, type ReactNode, useMemo, useState } from 'react';
import { parse } from 'sugar-high/core';
import { tokenize } from 'sugar-high/lang/typescript';

const COPIED_MS = 1500;
/** Longer code is shown plain, since colouring it would hold up the page. */
const COLOURED_CHARS = 12_000;
const COLOURED: ReadonlySet<string> = new Set(['keyword', 'string', 'class', 'property', 'comment']);

/** Text that may be wider or longer than its box. A keyboard can scroll it, since it takes the focus. */
export function Block({ className = '', children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
    <pre className={`block ${className}`} tabIndex={0}>
      {children}
    </pre>
  );
}

function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  return (
    <button type="button" className="icon-button copy" aria-label={copied ? 'Copied' : label} onClick={copy}>
      {copied ? <Check /> : <Copy />}
    </button>
  );
}

function colour(code: string): ReactNode {
  const pieces = parse(code, { tokenize }).lines.flatMap(({ tokens }) => [
    ...tokens.map(({ type, value }) =>
      COLOURED.has(type) ? createElement('span', { className: type }, value) : value,
    ),
    '\n',
  ]);
  return createElement(Fragment, null, ...pieces);
}

export function Script({ code }: { code: string }): ReactNode {
  const coloured = useMemo(() => (code.length > COLOURED_CHARS ? code : colour(code.trimEnd())), [code]);
  return (
    <div className="script">
      <Block className="code">{coloured}</Block>
      <CopyButton text={code} label="Copy the script" />
    </div>
  );
}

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
