import { createContext, useCallback, useContext, useEffect, useEffectEvent, useRef, useState } from 'react';
import type { AnswerOf, RequestOf, RouteName } from '../protocol/api.ts';
import { messageOf } from '../protocol/problem.ts';
import { api } from './api.ts';

/** Grows whenever the server says that a list or a setting has changed. */
export const Pulse = createContext(0);

export interface Load<Value> {
  value?: Value;
  error?: string;
  reload(): void;
}

/**
 * Asks again when the input or `version` changes, one request at a time. The last answer
 * stays on the screen until the next has come.
 */
export function useLoad<Name extends RouteName>(
  name: Name,
  input: RequestOf<Name>,
  version: unknown = 0,
): Load<AnswerOf<Name>> {
  const [state, setState] = useState<Omit<Load<AnswerOf<Name>>, 'reload'>>({});
  const [tries, setTries] = useState(0);
  const queue = useRef(Promise.resolve());
  const ask = useEffectEvent(() => api(name, input));
  const key = JSON.stringify([name, input, version, tries]);

  // The key stands for all that the request depends on.
  useEffect(() => {
    let wanted = true;
    queue.current = queue.current.then(async () => {
      if (!wanted) return;
      await ask().then(
        (value) => setState({ value }),
        (error) => setState(({ value }) => ({ value, error: messageOf(error) })),
      );
    });
    return () => {
      wanted = false;
    };
  }, [key]);

  return { ...state, reload: useCallback(() => setTries((count) => count + 1), []) };
}

/** Follows what other tabs and other processes do. */
export function useLive<Name extends RouteName>(name: Name, input: RequestOf<Name>): Load<AnswerOf<Name>> {
  return useLoad(name, input, useContext(Pulse));
}
