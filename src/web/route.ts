import { useSyncExternalStore } from 'react';

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

/** The parts of the address after `#/`. */
export function useRoute(): string[] {
  return useSyncExternalStore(subscribe, () => location.hash)
    .split('/')
    .slice(1);
}

export const linkTo = (...parts: string[]): string => `#/${parts.join('/')}`;

export function goTo(...parts: string[]): void {
  location.hash = linkTo(...parts);
}
