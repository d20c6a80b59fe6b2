import { useRef, useState } from 'react';
import { messageOf } from '../protocol/problem.ts';

export interface Action {
  busy: boolean;
  error?: string;
  /** Does nothing while earlier work is under way, so a double click acts once. */
  run(work: () => Promise<unknown>): Promise<void>;
}

/** Work that the person starts with a press. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ busy: false });
  const working = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (working.current) return;
    working.current = true;
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: messageOf(error) });
    } finally {
      working.current = false;
    }
  }
  return { ...state, run };
}
