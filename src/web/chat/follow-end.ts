import { type RefObject, useLayoutEffect, useRef } from 'react';

const NEAR_END_PX = 60;

/**
 * Keeps the end of a chat in view as it grows, until the person scrolls up or opens something.
 * A new value of `again` brings the end back.
 */
export function useFollowEnd(again: unknown): RefObject<HTMLDivElement | null> {
  const ref = useRef<HTMLDivElement>(null);
  const following = useRef(true);

  useLayoutEffect(() => {
    const box = ref.current as HTMLDivElement;
    const ending = new AbortController();
    let lastTop = box.scrollTop;
    const observer = new ResizeObserver(() => {
      if (following.current) box.scrollTop = box.scrollHeight;
    });
    function onScroll(): void {
      if (box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX) following.current = true;
      else if (box.scrollTop < lastTop) following.current = false;
      lastTop = box.scrollTop;
    }
    function onClick({ target }: Event): void {
      if ((target as Element).closest('[aria-expanded], .more')) following.current = false;
    }
    for (const element of [box, ...box.children]) observer.observe(element);
    box.addEventListener('scroll', onScroll, { signal: ending.signal });
    box.addEventListener('click', onClick, { signal: ending.signal });
    return () => {
      observer.disconnect();
      ending.abort();
    };
  }, []);

  useLayoutEffect(() => {
    if (again === undefined || !ref.current) return;
    following.current = true;
    ref.current.scrollTop = ref.current.scrollHeight;
  }, [again]);

  return ref;
}
