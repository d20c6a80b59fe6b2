import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isInWork } from '../../gate/paths.ts';
import type { Known } from '../../gate/rule.ts';
import { stringsIn } from '../../gate/values.ts';
import type { Journal } from '../../store/journal.ts';
import { type Provenance, statOf } from '../../store/provenance.ts';
import { addressesIn, addressesInWords, numberedForms, sentPart } from './addresses.ts';
import type { Read, Reads } from './reads.ts';

/** Past this many, the oldest half is forgotten, and fetching one of those asks. */
const MAX_ADDRESSES = 200_000;
const MAX_GLIMPSED_BYTES = 2_000_000;
/** A longer address is kept as its digest. */
const MAX_KEPT_CHARS = 100;

export interface Exemptions extends Pick<Known, 'isGiven' | 'isLinked'> {
  /** Counts from the moment that the fetch is allowed. */
  fetched(url: string): void;
}

interface Parts {
  journal: Journal;
  provenance: Provenance;
  reads: Reads;
  words: readonly string[];
  folders(): readonly string[];
}

function addressSet(): { add(address: string): void; has(address: string): boolean } {
  let [newer, older] = [new Set<string>(), new Set<string>()];
  const keyOf = (address: string): string =>
    address.length > MAX_KEPT_CHARS ? hash('sha256', address, 'base64') : address;
  return {
    add(address) {
      if (newer.size >= MAX_ADDRESSES / 2) [newer, older] = [new Set(), newer];
      newer.add(keyOf(address));
    },
    has: (address) => newer.has(keyOf(address)) || older.has(keyOf(address)),
  };
}

/** Hands each read to `take` once, and only when asked to catch up. */
function follow(reads: Reads, take: (read: Read) => void): () => void {
  let position = 0;
  return () => {
    const fresh = reads.since(position);
    position = fresh.next;
    for (const read of fresh.reads) take(read);
  };
}

function textOnDisk(path: string): string {
  const stat = statOf(path);
  try {
    return stat?.isFile() && stat.size <= MAX_GLIMPSED_BYTES ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}

/** The addresses that a marked chat may fetch without a question. */
export function openExemptions({ journal, provenance, reads, words, folders }: Parts): Exemptions {
  const [inFiles, linked] = [addressSet(), addressSet()];
  let typed: Set<string> | undefined;
  const isThePersons = (path: string): boolean => isInWork(path, folders()) && !provenance.isByChat(path);

  function answerOf(call: string): unknown {
    const outcome = journal.get(call)?.outcome;
    return outcome?.status === 'done' ? JSON.parse(outcome.json) : undefined;
  }

  function fetched(text: string): void {
    const url = URL.parse(text);
    if (url) for (const form of [sentPart(url), ...numberedForms(url)]) linked.add(form);
  }

  const readFiles = follow(reads, ({ call, file, glimpsed = [] }) => {
    const texts = glimpsed.filter(isThePersons).map(textOnDisk);
    if (file !== undefined && isThePersons(file)) for (const [, text] of stringsIn(answerOf(call))) texts.push(text);
    for (const text of texts) for (const address of addressesIn(text)) inFiles.add(address);
  });

  const readPages = follow(reads, ({ call, url }) => {
    if (url === undefined) return;
    const page = (answerOf(call) ?? {}) as { url?: string; links?: string[]; json?: unknown; jsonLd?: unknown };
    for (const address of [url, page.url ?? url]) fetched(address);
    const inData = stringsIn([page.json, page.jsonLd]).map(([, text]) => text);
    for (const link of [...(page.links ?? []), ...inData.filter((text) => text.startsWith('http'))]) {
      const address = URL.parse(link);
      if (address) linked.add(sentPart(address));
    }
  });

  return {
    fetched,
    isGiven(url) {
      typed ??= new Set(words.flatMap(addressesInWords));
      if (typed.has(sentPart(url)) || inFiles.has(sentPart(url))) return true;
      readFiles();
      return inFiles.has(sentPart(url));
    },
    isLinked(url) {
      const isKnown = (): boolean => [sentPart(url), ...numberedForms(url)].some(linked.has);
      if (isKnown()) return true;
      readPages();
      return isKnown();
    },
  };
}
