import type { ReactNode } from 'react';
import { isRecord } from '../../protocol/json.ts';
import { labelOf, textOf } from '../words.ts';
import { Block } from './boxes.tsx';

const INLINE_CHARS = 200;

function Value({ value }: { value: unknown }): ReactNode {
  const isList = Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === 'string');
  const text = textOf(isList ? value.join(', ') : value);
  if (text.length <= INLINE_CHARS && !text.includes('\n')) return <bdi className="mono">{text}</bdi>;
  return <Block>{isList || typeof value === 'string' ? text : textOf(JSON.stringify(value, null, 2))}</Block>;
}

/** A call's real input, field by field. */
export function Values({ input }: { input: unknown }): ReactNode {
  if (!isRecord(input)) return <Value value={input} />;
  const fields = Object.entries(input);
  if (fields.length === 0) return null;
  return (
    <dl className="values">
      {fields.map(([key, value]) => (
        <div key={key}>
          <dt>{labelOf(key)}</dt>
          <dd>
            <Value value={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
