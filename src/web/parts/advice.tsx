import { createElement, Fragment, type ReactNode } from 'react';

/** Whelk's own words, in which `backticks` mark what is to be typed. */
export function Advice({ text }: { text: string }): ReactNode {
  const pieces = text
    .split(/`([^`\n]+)`/)
    .map((piece, place) => (place % 2 ? createElement('code', null, piece) : piece));
  return createElement(Fragment, null, ...pieces);
}
