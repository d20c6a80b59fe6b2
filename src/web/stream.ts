import { useEffect, useState } from 'react';
import { EMPTY_TIMELINE, foldTimeline, type Timeline } from '../protocol/views/timeline.ts';
import { addressOf } from './api.ts';

const RETRY_MS = 700;

/** `refused` follows a restart of Whelk, which changes the token. */
export type Connection = 'open' | 'lost' | 'refused';

interface Listener {
  timeline(timeline: Timeline | 'gone'): void;
  connection(connection: Connection): void;
  changed(): void;
}

/** Keeps one stream open, and picks it up again from the last event that came. */
function follow(chat: string | undefined, listener: Listener): () => void {
  let timeline = EMPTY_TIMELINE;
  let source: EventSource | undefined;
  let timer: number | undefined;

  function close(): void {
    source?.close();
    clearTimeout(timer);
  }

  function open(): void {
    close();
    // A browser allows six connections to one server, so a tab that is out of sight gives up its own.
    if (document.hidden && source) return;
    let ready = false;
    const opened = new EventSource(addressOf('GET /events', { chat, after: timeline.seq }));
    source = opened;
    opened.addEventListener('events', ({ data }) => {
      timeline = foldTimeline(timeline, JSON.parse(data));
      if (ready) listener.timeline(timeline);
    });
    opened.addEventListener('ready', () => {
      ready = true;
      if (timeline.seq > 0) listener.timeline(timeline);
      listener.connection('open');
      listener.changed();
      if (document.hidden) close();
    });
    opened.addEventListener('changed', listener.changed);
    opened.addEventListener('gone', () => {
      timeline = EMPTY_TIMELINE;
      listener.timeline('gone');
    });
    opened.addEventListener('error', () => {
      listener.connection(opened.readyState === EventSource.CLOSED ? 'refused' : 'lost');
      close();
      timer = setTimeout(open, RETRY_MS);
    });
  }

  open();
  document.addEventListener('visibilitychange', open);
  return () => {
    document.removeEventListener('visibilitychange', open);
    close();
  };
}

export function useStream(chat: string | undefined): {
  timeline?: Timeline | 'gone';
  connection: Connection;
  pulse: number;
} {
  const [shown, setShown] = useState<{ chat?: string; timeline?: Timeline | 'gone' }>({});
  const [connection, setConnection] = useState<Connection>('open');
  const [pulse, setPulse] = useState(0);
  useEffect(
    () =>
      follow(chat, {
        timeline: (timeline) => setShown({ chat, timeline }),
        connection: setConnection,
        changed: () => setPulse((count) => count + 1),
      }),
    [chat],
  );
  return { timeline: shown.chat === chat ? shown.timeline : undefined, connection, pulse };
}
