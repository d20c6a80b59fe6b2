import { Plus } from 'lucide-react';
import { type ComponentType, type ReactNode, useState } from 'react';

/** A button that opens a dialog for adding something. */
export function AddButton(props: { words: string; dialog: ComponentType<{ onClose(): void }> }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="button" onClick={() => setOpen(true)}>
        <Plus />
        {props.words}
      </button>
      {open && <props.dialog onClose={() => setOpen(false)} />}
    </>
  );
}
