import { type FocusEvent, type RefObject, useEffect, useRef } from 'react';

/** When the button that had the focus goes, such as an answer or Stop, the focus stays in the story. */
export function useHoldFocus(): { toggle: RefObject<HTMLButtonElement | null>; onFocus(event: FocusEvent): void } {
  const toggle = useRef<HTMLButtonElement>(null);
  const last = useRef<Element>(null);
  useEffect(() => {
    if (last.current?.isConnected !== false) return;
    last.current = null;
    if (document.activeElement === document.body) toggle.current?.focus({ preventScroll: true });
  });
  return {
    toggle,
    onFocus({ target }) {
      last.current = target;
    },
  };
}
