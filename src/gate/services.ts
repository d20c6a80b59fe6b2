import type { ServiceTool } from '../protocol/effect.ts';

const DELETES = /\b(?:delete|destroy|drop|purge|wipe|erase|truncate|remove|empty)\b/;
/** Taking one of these off an item, or an item out of one, is put right by adding it again. */
const SMALL_THINGS =
  /\b(?:labels?|tags?|reactions?|stars?|flags?|assignees?|cart)\b|\bfrom (?:playlist|queue|album|favou?rites)\b/;

/** What a name seems to say, and the words for it. */
const SEVERE: readonly (readonly [RegExp, string])[] = [
  [
    /\b(?:pay|charge|refund|purchase|buy|sell|withdraw|payout|wire|donate)\b|\btransfer\b(?! playback)|(?<!\bgit )\bcheckout\b(?! (?:branch|commit|file))/,
    'seems to move money',
  ],
  [/\b(?:create|make|send|place|submit|capture) (?:payments?|orders?|money|invoices?)\b|^book /, 'seems to move money'],
  [
    /\b(?:publish|deploy|tweet|broadcast|publicly)\b|\b(?:create|make) (?:release|post|public)\b/,
    'seems to publish something',
  ],
  [/\bmerge (?:pull|merge) request\b/, 'seems to publish something'],
  [/\b(?:cancel|terminate|deactivate|suspend|ban|shutdown)\b/, 'seems to end something'],
  [
    /\b(?:revoke|grant)\b|\b(?:reset|change|set|rotate) (?:password|keys?|permissions?)\b/,
    'seems to change who has access',
  ],
];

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
  const words = wordsOf(service);
  const named = SEVERE.find(([pattern]) => pattern.test(words));
  if (named) return named[1];
  if (service.destructive === true) return 'is destructive, as its server says';
  return serviceDeletes(service) ? 'seems to delete something' : undefined;
}
