import { ArrowRight, CircleHelp, ShieldAlert } from 'lucide-react';
import { memo, type ReactNode, useCallback, useMemo, useState } from 'react';
import { isRecord } from '../../protocol/json.ts';
import { flagsOf, type PlanRow, rowsToShow } from '../../protocol/question.ts';
import { counted, figure } from '../../protocol/text.ts';
import { useKept } from '../kept.ts';
import { Diff } from '../parts/code.tsx';
import { usePaged } from '../parts/more.tsx';
import { Thumbnail } from '../parts/thumbnail.tsx';
import { Values } from '../parts/values.tsx';
import { textOf } from '../words.ts';
import { Answers, type AskingProps } from './answers.tsx';

function Gist({ row: { tool, input, summary } }: { row: PlanRow }): ReactNode {
  if (!isRecord(input)) return textOf(summary);
  if (tool === 'Move') {
    return (
      <span className="pair">
        <bdi className="soft">{textOf(input.from)}</bdi>
        <ArrowRight role="img" aria-label="becomes" />
        <bdi>{textOf(input.to)}</bdi>
      </span>
    );
  }
  if (tool !== 'MailSend' || !input.to) return textOf(summary);
  return (
    <>
      <bdi>Send to {[input.to, input.cc ?? [], input.bcc ?? []].flat().map(textOf).join(', ')}</bdi>
      <small>{textOf(input.subject)}</small>
    </>
  );
}

interface LineProps {
  chat: string;
  row: PlanRow;
  ticked: boolean;
  onTick(step: number): void;
}

const Line = memo(function Line({ chat, row, ticked, onTick }: LineProps): ReactNode {
  const [open, setOpen] = useState(false);
  const { input, diff, summary, step, tool } = row;
  return (
    <tr className={ticked ? undefined : 'unticked'}>
      <td>
        <input type="checkbox" aria-label={summary} checked={ticked} onChange={() => onTick(step)} />
      </td>
      <td>
        <div className="line gist">
          {isRecord(input) && <Thumbnail chat={chat} path={input.from ?? input.path} />}
          <span className="grow">
            <Gist row={row} />
          </span>
          {tool !== 'Move' && (
            <button type="button" className="button quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
              Details
            </button>
          )}
        </div>
        {flagsOf(row).map((text) => (
          <p key={text} className="reason">
            <ShieldAlert />
            {text}
          </p>
        ))}
        {open && <Values input={input} />}
        {diff && <Diff diff={diff} />}
      </td>
    </tr>
  );
});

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
              <Line key={row.step} {...{ chat, row, onTick }} ticked={!skip.has(row.step)} />
            ))}
          </tbody>
        </table>
        {more}
      </div>
      <Answers question={question} onReply={onReply} allow={{ words, skip: unticked }} />
    </>
  );
}
