import type { ComponentProps, ReactNode } from 'react';
import { Spinner } from './states.tsx';

/** While busy it is only marked as disabled, so that it keeps the focus. */
export function BusyButton({ busy, children, ...button }: ComponentProps<'button'> & { busy: boolean }): ReactNode {
  return (
    <button type="button" className="button" aria-disabled={busy} {...button}>
      {busy && <Spinner />}
      {children}
    </button>
  );
}
