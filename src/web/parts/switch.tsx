import { type ReactNode, useState } from 'react';
import { messageOf } from '../../protocol/problem.ts';

interface SwitchProps {
  label: string;
  hint?: string;
  on: boolean;
  onChange(on: boolean): Promise<unknown>;
}

/** A setting that is saved as it is changed. It moves at once, and back again if saving fails. */
export function Switch({ label, hint, on, onChange }: SwitchProps): ReactNode {
  const [wish, setWish] = useState<{ from: boolean; error?: string }>();
  if (wish && wish.from !== on) setWish(undefined);
  const shown = wish && wish.error === undefined ? !wish.from : on;
  function flip(): void {
    setWish(shown === on ? { from: on } : undefined);
    onChange(!shown).catch((error) => setWish({ from: on, error: messageOf(error) }));
  }
  return (
    <label className="row">
      <span className="grow">
        {label}
        {hint && <small>{hint}</small>}
        {wish?.error && (
          <small className="reason" role="alert">
            {wish.error}
          </small>
        )}
      </span>
      <input type="checkbox" role="switch" aria-checked={shown} checked={shown} onChange={flip} />
    </label>
  );
}
