import { type ReactNode, useEffect } from 'react';

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Whelk`;
  }, [title]);
}

export function Page(props: { title: string; about?: string; action?: ReactNode; children: ReactNode }): ReactNode {
  useTitle(props.title);
  return (
    <div className="scroller">
      <div className="page">
        <div className="page-head">
          <div className="grow">
            <h1>{props.title}</h1>
            {props.about && <p className="soft">{props.about}</p>}
          </div>
          {props.action}
        </div>
        {props.children}
      </div>
    </div>
  );
}

export function Section(props: { title: string; about?: string; action?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section className="stack">
      <div className="line wrap roomy">
        <div className="grow">
          <h2>{props.title}</h2>
          {props.about && <p className="soft">{props.about}</p>}
        </div>
        {props.action}
      </div>
      {props.children}
    </section>
  );
}
