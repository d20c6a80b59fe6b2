import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { FormDialog } from './dialog.tsx';

interface RemoveProps {
  verb?: string;
  what: string;
  /** What removing it means. */
  children: ReactNode;
  onRemove(): Promise<unknown>;
}

/** Asks before it acts. */
export function RemoveButton({ verb = 'Remove', what, children, onRemove }: RemoveProps): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button type="button" className="icon-button" aria-label={`${verb} ${what}`} onClick={() => setAsking(true)}>
        <Trash2 />
      </button>
      {asking && (
        <FormDialog
          title={`${verb} “${what}”?`}
          submit={verb}
          danger
          onSubmit={onRemove}
          onClose={() => setAsking(false)}
        >
          <p>{children}</p>
        </FormDialog>
      )}
    </>
  );
}
