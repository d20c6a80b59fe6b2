import type { Store } from '../../store/store.ts';

/** Of earlier turns. The words of this turn are all kept. */
const MAX_EARLIER_CHARS = 100_000;

/** Adds this turn's words to the chat's, and gives all that the person has written in it, oldest first. */
export function keepWords(store: Store, chat: string, words: readonly string[]): readonly string[] {
  const shelf = store.shelf<string[]>('words', chat);
  let chars = 0;
  const earlier = (shelf.get('all') ?? []).reverse().filter(({ length }) => {
    chars += length;
    return chars <= MAX_EARLIER_CHARS;
  });
  const all = [...earlier.reverse(), ...words];
  if (words.length > 0) shelf.set('all', all);
  return all;
}
