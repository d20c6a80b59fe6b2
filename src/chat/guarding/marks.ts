import type { Mark } from '../../protocol/effect.ts';
import { shorten } from '../../protocol/text.ts';
import type { Store } from '../../store/store.ts';

export const SOURCE_CHARS = 200;

/** A chat's marks, each with the first thing read that set it. */
export interface Marks {
  readonly sources: Readonly<Partial<Record<Mark, string>>>;
  /** Takes in what other turns and processes have set. */
  load(): void;
  /** Returns once a new mark is committed. */
  set(mark: Mark, source: string): void;
}

export function openMarks(store: Store, chat: string): Marks {
  const sources: Partial<Record<Mark, string>> = {};
  return {
    sources,
    load() {
      if (sources.outside !== undefined && sources.private !== undefined) return;
      for (const { mark, source } of store.events.read(chat, { types: ['chat.marked'] })) sources[mark] ??= source;
    },
    set(mark, whole) {
      if (sources[mark] !== undefined) return;
      const source = shorten(whole, SOURCE_CHARS);
      sources[mark] = source;
      store.events.append(chat, { type: 'chat.marked', mark, source });
      store.writer.flush();
    },
  };
}
