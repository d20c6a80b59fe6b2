import type { ServiceTool } from '../protocol/effect.ts';

const DELETES = /\b(?:delete|destroy|drop|purge|wipe|erase|truncate|remove|empty)\b/;
/** Taking one of these off an item is put right by adding it again. */
const SMALL_THINGS = /\b(?:labels?|tags?|reactions?|stars?|flags?|assignees?|cart)\b/;
const PAYS =
  /\b(?:pay|charge|refund|transfer|purchase|buy|sell|checkout|withdraw|payout|wire)\b|\b(?:create|make|send|place|submit|capture) (?:payments?|orders?|money)\b/;
const PUBLISHES = /\b(?:publish|deploy|tweet|broadcast)\b|\b(?:create|make) (?:release|post|public)\b/;

/** `deleteNote` and `delete_note` both give "delete note". */
const wordsOf = ({ tool }: ServiceTool): string =>
  tool
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/[^a-zA-Z\d]+/g, ' ')
    .toLowerCase();

export function serviceDeletes(service: ServiceTool): boolean {
  return DELETES.test(wordsOf(service)) && !SMALL_THINGS.test(wordsOf(service));
}

/** What makes a changing tool severe. Its name counts too, since a server may leave its annotations out. */
export function severeHarmOf(service: ServiceTool): string | undefined {
  if (PAYS.test(wordsOf(service))) return 'seems to move money';
  if (PUBLISHES.test(wordsOf(service))) return 'seems to publish something';
  if (service.destructive === true) return 'is destructive, as its server says';
  return serviceDeletes(service) ? 'seems to delete something' : undefined;
}
