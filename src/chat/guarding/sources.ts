import type { Journal } from '../../store/journal.ts';
import type { Reads } from './reads.ts';

/** How much of the latest answers is searched. The search only explains a question, and never decides one. */
const MAX_SEARCHED_CHARS = 8_000_000;
const MAX_CHARS_OF_ONE = 500_000;
const MAX_SEARCHED_READS = 2000;

/** Gives the function that names the first thing read in which a text stands. */
export function openSources(journal: Journal, reads: Reads): (text: string) => string | undefined {
  let searched: { source: string; text: string }[] = [];
  let position = 0;

  function answerOf(call: string): string {
    const outcome = journal.get(call)?.outcome;
    if (!outcome) return '';
    return (outcome.status === 'done' ? outcome.json : outcome.message).slice(0, MAX_CHARS_OF_ONE).toLowerCase();
  }

  function catchUp(): void {
    const fresh = reads.since(position);
    position = fresh.next;
    if (fresh.reads.length === 0) return;
    const latestFirst = [...searched, ...fresh.reads].reverse().slice(0, MAX_SEARCHED_READS);
    let chars = 0;
    searched = [];
    for (const one of latestFirst) {
      const text = 'text' in one ? one.text : answerOf(one.call);
      chars += text.length;
      if (chars > MAX_SEARCHED_CHARS) break;
      searched.push({ source: one.source, text });
    }
    searched.reverse();
  }

  return (text) => {
    catchUp();
    // Answers are kept as JSON.
    const needle = JSON.stringify(text).slice(1, -1).toLowerCase();
    return searched.find((one) => one.text.includes(needle))?.source;
  };
}
