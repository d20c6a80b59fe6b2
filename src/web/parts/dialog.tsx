import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useLayoutEffect, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import { useAction } from '../action.ts';
import { BusyButton } from './busy-button.tsx';
import { Failure } from './states.tsx';

interface DialogProps {
  title: string;
  kind?: 'wide' | 'drawer';
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser keeps the focus inside, and gives it back afterwards. */
export function Dialog({ title, kind, onClose, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('form :is(input, select, textarea)')?.focus();
    return () => dialog?.close();
  }, []);
  return createPortal(
    <dialog
      ref={ref}
      className={kind}
      aria-labelledby={id}
      closedby={kind === 'drawer' ? 'any' : undefined}
      onClose={(event) => event.target === ref.current && onClose()}
    >
      <div className="dialog-head">
        <h2 id={id}>{title}</h2>
        <button type="button" className="icon-button" aria-label="Close" onClick={onClose}>
          <X />
        </button>
      </div>
      {children}
    </dialog>,
    document.body,
  );
}

interface FormDialogProps extends DialogProps {
  submit: string;
  danger?: boolean;
  /** Shown while the work is under way. */
  meanwhile?: ReactNode;
  /** Further buttons. One with a `name` shows up in the form's data when it is the one pressed. */
  also?: ReactNode;
  /** The dialog closes once this resolves, unless with `false`, and shows the error if it rejects. */
  onSubmit(form: FormData, closed: AbortSignal): Promise<unknown>;
}

export function FormDialog({
  submit,
  danger,
  also,
  meanwhile,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  const action = useAction();
  const [closing] = useState(() => new AbortController());
  useEffect(() => () => closing.abort(), [closing]);
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          const form = new FormData(event.currentTarget, event.nativeEvent.submitter);
          action.run(async () => (await onSubmit(form, closing.signal)) !== false && dialog.onClose());
        }}
      >
        <div className="dialog-body">{children}</div>
        <div className="dialog-foot">
          {action.busy && meanwhile}
          <Failure error={action.error} />
          <BusyButton type="submit" className={danger ? 'button danger' : 'button primary'} busy={action.busy}>
            {submit}
          </BusyButton>
          {also}
          <button type="button" className="button quiet" onClick={dialog.onClose}>
            Cancel
          </button>
        </div>
      </form>
    </Dialog>
  );
}
