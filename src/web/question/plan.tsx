import { CircleHelp } from 'lucide-react';
import { type ReactNode, useCallback, useMemo } from 'react';
import { flagsOf, rowsToShow } from '../../protocol/question.ts';
import { counted, figure } from '../../protocol/text.ts';
import { useKept } from '../kept.ts';
import { usePaged } from '../parts/paged.tsx';
import { textOf } from '../words.ts';
import { Answers, type AskingProps } from './answers.tsx';
import { PlanLine } from './plan-line.tsx';

export function Plan({ question, onReply }: AskingProps): ReactNode {
  const { chat, uncertainFrom } = question;
  const [rows, flagged] = useMemo(() => {
    const { yes = [], no = [] } = Object.groupBy(rowsToShow(question.rows ?? []), (row) =>
      flagsOf(row).length ? 'yes' : 'no',
    );
    return [[...yes, ...no], yes.length];
  }, [question]);
  const [shown, more] = usePaged(rows, { eager: true });
  const [unticked, setUnticked] = useKept<number[]>(`unticked:${question.question}`, []);
  const skip = new Set(unticked);
  const onTick = useCallback(
    (step: number) => setUnticked((before) => [...new Set(before).symmetricDifference(new Set([step]))]),
    [setUnticked],
  );
  const ticked = rows.length - skip.size;
  const all = ['Allow it', 'Allow both'][ticked - 1] ?? `Allow all ${figure(ticked)}`;
  const words = skip.size === 0 ? all : `Allow ${figure(ticked)}`;
  const guess = rows.find(({ step }) => step === uncertainFrom)?.summary ?? `step ${uncertainFrom}`;
  return (
    <>
      <div>
        <h2>Here is the plan: {counted(rows.length, 'change')}</h2>
        <p className="soft">
          None of these has happened yet. Untick any that you do not want.
          {question.endsAtSkip && ' This script ends at the first one that you untick.'}
          {flagged > 0 && flagged < rows.length && ' Those that need a closer look come first.'}
        </p>
      </div>
      {question.failures && (
        <p className="aside">
          <CircleHelp />
          {textOf(question.failures)}
        </p>
      )}
      {uncertainFrom !== undefined && (
        <p className="aside">
          <CircleHelp />
          What follows “{guess}” rests on a guess at its outcome. Whelk asks about anything that turns out otherwise.
        </p>
      )}
      <div className="card sheet plan">
        <table aria-label="Plan">
          <thead>
            <tr>
              <th>
                <span className="unseen">Ticked</span>
                <input
                  type="checkbox"
                  aria-label="Tick all"
                  checked={skip.size === 0}
                  ref={(box) => void Object.assign(box ?? {}, { indeterminate: ticked > 0 && skip.size > 0 })}
                  onChange={() => setUnticked(skip.size === 0 ? rows.map(({ step }) => step) : [])}
                />
              </th>
              <th>
                {figure(ticked)} of {figure(rows.length)} ticked
              </th>
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <PlanLine key={row.step} chat={chat} row={row} onTick={onTick} ticked={!skip.has(row.step)} />
            ))}
          </tbody>
        </table>
        {more}
      </div>
      <Answers question={question} onReply={onReply} allow={{ words, skip: unticked }} />
    </>
  );
}
