import { protectedPlaces } from '../../files/protected.ts';
import type { ChatRow } from '../../store/chats.ts';
import { openGrants } from '../../store/grants.ts';
import { openProvenance } from '../../store/provenance.ts';
import type { Store } from '../../store/store.ts';
import type { ChatGuard } from '../guard.ts';
import { openExemptions } from './exemptions.ts';
import { openHolds } from './holds.ts';
import { openMarks } from './marks.ts';
import { openPermits } from './permits.ts';
import { openReads } from './reads.ts';
import { openLooks } from './second-look.ts';
import { openSources } from './sources.ts';
import { openTally } from './tally.ts';
import { openTrail } from './trail.ts';
import { openTurnGuard, type TurnParts } from './turn-guard.ts';
import { keepWords } from './words.ts';
import { openWrites } from './writes.ts';

/** Gathers the facts that the gate's rules need about one chat. */
export function openGuard({ store, chat, options }: { store: Store; chat: string; options: () => ChatRow }): ChatGuard {
  const { journal, writer } = store;
  const places = protectedPlaces(store);
  const marks = openMarks(store, chat);
  const provenance = openProvenance(store);
  const folders = (): readonly string[] => options().folders;
  return {
    beginTurn(start) {
      marks.load();
      const reads = openReads(store, chat);
      start.signal.addEventListener('abort', reads.save, { once: true });
      const words = keepWords(store, chat, start.words);
      const written = words.join('\n').toLowerCase();
      const parts: TurnParts = {
        ...{ store, options, places, marks },
        known: {
          ...openExemptions({ journal, provenance, reads, words, folders }),
          isInWords: (text) => written.includes(text.toLowerCase()),
          sourceOf: openSources(journal, reads),
        },
        permits: openPermits(openGrants(store), options),
        holds: openHolds(store, chat),
        look: openLooks(store, words, start.signal),
        rehearsalTrail: () => openTrail({ provenance, marks, reads, folders }),
      };
      const writes = openWrites({ provenance, writer, marks, folders });
      const tally = start.tally ?? openTally(store.ledger);
      return openTurnGuard(parts, tally, openTrail({ provenance, marks, reads, folders, writes }));
    },
  };
}
