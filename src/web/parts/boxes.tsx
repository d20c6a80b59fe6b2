// biome-ignore-all lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what takes the focus
import type { ReactNode } from 'react';

interface BoxProps {
  className?: string;
  children: ReactNode;
}

/** Text that may be wider or longer than its box. */
export function Block({ className = '', children }: BoxProps): ReactNode {
  return (
    <pre className={`block ${className}`} tabIndex={0}>
      {children}
    </pre>
  );
}

/** The same for a table or a list. */
export function Sheet({ className = '', children }: BoxProps): ReactNode {
  return (
    <div className={`card sheet ${className}`} tabIndex={0}>
      {children}
    </div>
  );
}
