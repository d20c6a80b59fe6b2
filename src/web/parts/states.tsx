import { CircleAlert, LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Load } from '../load.ts';
import { Advice } from './advice.tsx';

export function Spinner(): ReactNode {
  return <LoaderCircle className="spinner" />;
}

export function Loading({ text = 'Loading…' }: { text?: string }): ReactNode {
  return (
    <p className="loading">
      <Spinner />
      {text}
    </p>
  );
}

/** Shows nothing without an error. */
export function Failure({ error, onRetry }: { error?: string; onRetry?: () => void }): ReactNode {
  if (error === undefined) return null;
  return (
    <div className="callout bad" role="alert">
      <CircleAlert />
      <p className="grow">
        <Advice text={error} />
      </p>
      {onRetry && (
        <button type="button" className="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Empty(props: { icon: LucideIcon; title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <props.icon />
      <strong>{props.title}</strong>
      <p className="soft">{props.children}</p>
    </div>
  );
}

export function Loaded<Value>(props: {
  load: Load<Value>;
  waiting?: string;
  children(value: Value): ReactNode;
}): ReactNode {
  const { value, error, reload } = props.load;
  return (
    <>
      <Failure error={error} onRetry={reload} />
      {value === undefined ? error === undefined && <Loading text={props.waiting} /> : props.children(value)}
    </>
  );
}
