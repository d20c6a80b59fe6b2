import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

/** A line that opens. What is inside is rendered only while it is open. */
export function Fold({ head, children }: { head: ReactNode; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="fold" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight className="chevron" />
        {head}
      </button>
      {open && <div className="folded">{children}</div>}
    </>
  );
}
