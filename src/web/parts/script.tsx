import { Check, Copy } from 'lucide-react';
import { createElement, Fragment, type ReactNode, useMemo, useState } from 'react';
import { parse } from 'sugar-high/core';
import { tokenize } from 'sugar-high/lang/typescript';
import { Block } from './boxes.tsx';

const COPIED_MS = 1500;
/** Longer code is shown plain, since colouring it would hold up the page. */
const COLOURED_CHARS = 12_000;
const COLOURED: ReadonlySet<string> = new Set(['keyword', 'string', 'class', 'property', 'comment']);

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
