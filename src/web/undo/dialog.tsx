import { type ReactNode, useState } from 'react';
import type { Direction } from '../../protocol/api-changes.ts';
import { counted } from '../../protocol/text.ts';
import type { UndoPlan, UndoResult, UndoRow } from '../../protocol/undo.ts';
import { useAction } from '../action.ts';
import { api } from '../api.ts';
import { useLoad } from '../load.ts';
import { Sheet } from '../parts/boxes.tsx';
import { BusyButton } from '../parts/busy-button.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Diff } from '../parts/diff.tsx';
import { Tick } from '../parts/fields.tsx';
import { usePaged } from '../parts/paged.tsx';
import { Failure, Loaded } from '../parts/states.tsx';
import { textOf } from '../words.ts';

type Change = UndoRow & { reason?: string; diff?: string };

function Changes(props: { title: string; changes: Change[]; children?: ReactNode }): ReactNode {
  const [shown, more] = usePaged(props.changes, { eager: true });
  if (shown.length === 0) return null;
  return (
    <div className="stack tight">
      <h3 className="caption">{props.title}</h3>
      <Sheet className="rows">
        {shown.map(({ call, summary, reason, diff }) => (
          <div key={call} className="change">
            {textOf(summary)}
            {reason && <small className="reason">{reason}</small>}
            {diff && <Diff diff={diff} />}
          </div>
        ))}
        {more}
      </Sheet>
      {props.children}
    </div>
  );
}

function Outline({ plan, children }: { plan: UndoPlan; children: ReactNode }): ReactNode {
  const { title, direction, rows, conflicts, cannot, expired } = plan;
  return (
    <>
      {(rows.length !== 1 || rows[0]?.summary !== title) && <p className="soft">{textOf(title)}</p>}
      <Changes title={`Changed since, and left alone: ${counted(conflicts.length, 'change')}`} changes={conflicts}>
        {children}
      </Changes>
      <Changes title={`Cannot be undone: ${counted(cannot.length, 'change')}`} changes={cannot} />
      <Changes
        title={`${direction === 'undo' ? 'Will be put back' : 'Will be done again'}: ${counted(rows.length, 'change')}`}
        changes={rows}
      />
      {expired > 0 && <p className="soft">What was kept for {counted(expired, 'change')} has expired.</p>}
      {rows.length + conflicts.length === 0 && <p>There is nothing to {direction}.</p>}
    </>
  );
}

/** One dialog for a call, a run or a turn, in either direction. */
export function UndoDialog(props: { subject: string; direction: Direction; onClose(): void }): ReactNode {
  const { subject, direction, onClose } = props;
  const load = useLoad('GET /undo/:subject', { subject, direction });
  const action = useAction();
  const [force, setForce] = useState(false);
  // Set where more was left than the plan foresaw.
  const [result, setResult] = useState<UndoResult>();
  const plan = result ? { ...result, rows: [] } : load.value;
  const verb = direction === 'undo' ? 'Undo' : 'Redo';
  const forceable = plan?.conflicts.filter((conflict) => conflict.forceable).length ?? 0;
  const count = (plan?.rows.length ?? 0) + (force ? forceable : 0);

  async function apply(): Promise<void> {
    const done = await api('POST /undo/:subject', { subject, direction, force });
    if (done.changes >= count) onClose();
    else setResult(done);
  }

  return (
    <Dialog title={verb} kind="wide" onClose={onClose}>
      <div className="dialog-body">
        {result && <p role="alert">{result.text}</p>}
        <Loaded load={{ ...load, value: plan }} waiting="Checking what can be put back…">
          {(shown) => (
            <Outline plan={shown}>
              {forceable > 0 && (
                <Tick
                  label={`${verb} ${forceable === 1 ? 'it' : 'these'} anyway`}
                  hint="Whelk keeps what that replaces."
                  checked={force}
                  onChange={() => setForce(!force)}
                />
              )}
            </Outline>
          )}
        </Loaded>
      </div>
      <div className="dialog-foot">
        <Failure error={action.error} />
        {count > 0 && (
          <BusyButton className="button primary" busy={action.busy} onClick={() => action.run(apply)}>
            {verb} {counted(count, 'change')}
          </BusyButton>
        )}
        <button type="button" className="button quiet" onClick={onClose}>
          {result ? 'Done' : 'Cancel'}
        </button>
      </div>
    </Dialog>
  );
}
