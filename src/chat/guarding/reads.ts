import type { Store } from '../../store/store.ts';

const READS_PER_BATCH = 200;
/** How far back origins and addresses are looked for. */
const MAX_BATCHES = 50;
const MAX_READS = READS_PER_BATCH * MAX_BATCHES;

/** A call that brought something into the chat. Its answer is in the journal. */
export interface Read {
  call: string;
  source: string;
  /** The address that it fetched. */
  url?: string;
  /** The one file on the disk whose content the answer is. */
  file?: string;
  /** Of that file, as it was read. */
  stamp?: string;
  /** Files that a search or a command showed parts of. */
  glimpsed?: string[];
}

/** What a chat has read, as one turn sees it. Noting a read is cheap: nothing is looked at until a question needs it. */
export interface Reads {
  add(read: Read): void;
  /** The reads from that position on, oldest first, and the position after them. */
  since(position: number): { reads: Read[]; next: number };
  save(): void;
}

export function openReads(store: Store, chat: string): Reads {
  const batches = store.shelf<Read[]>('reads', chat);
  const counter = store.shelf<number>('reads-count', chat);
  const firstOwn = counter.get('batches') ?? 0;
  let [batch, number, unsaved] = [[] as Read[], firstOwn, false];
  let reads: Read[] = [];
  let dropped = 0;
  let loaded = false;

  function save(): void {
    if (!unsaved) return;
    unsaved = false;
    batches.set(String(number), batch);
    counter.set('batches', number + 1);
    if (number >= MAX_BATCHES) batches.delete(String(number - MAX_BATCHES));
  }

  function loadEarlier(): void {
    loaded = true;
    const earlier: Read[] = [];
    for (let at = Math.max(0, number - MAX_BATCHES); at < firstOwn; at++)
      earlier.push(...(batches.get(String(at)) ?? []));
    reads = [...earlier, ...reads];
  }

  return {
    save,
    add(read) {
      reads.push(read);
      batch.push(read);
      unsaved = true;
      if (batch.length < READS_PER_BATCH) return;
      save();
      [batch, number] = [[], number + 1];
      if (reads.length > MAX_READS) dropped += reads.splice(0, reads.length - MAX_READS).length;
    },
    since(position) {
      if (!loaded) loadEarlier();
      // What a verdict rests on should still be there when a run is resumed after a crash.
      save();
      return { reads: reads.slice(Math.max(0, position - dropped)), next: dropped + reads.length };
    },
  };
}
