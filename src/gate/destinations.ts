import type { Effect } from '../protocol/effect.ts';
import type { Call, Facts } from './rule.ts';
import { stringsIn } from './values.ts';
import type { Permit } from './verdict.ts';
import { youAllowDestination } from './your-rules.ts';

/** A recipient, a site, one tool of one server, or commands as a whole. */
export interface Destination extends Permit {
  name: string;
}

const WEB_ADDRESS =
  /\b(?:https?|ftps?|wss?):\S|\bwww\.\w|^\s*\/\/\w|^(?:(?:[\w-]{1,63}\.){1,9}[a-z][\w-]{1,62}|\d+(?:\.\d+){3})\.?(?::\d+)?[/?]/i;
const ADDRESS_FIELD = /(?:url|uri|href|link|host|hostname|domain|endpoint)s?$/i;

const destination = (key: string, name: string, label = `Send data to ${name}`): Destination => ({
  of: 'destination',
  key,
  name,
  label,
});

function holdsWebAddress(input: unknown): boolean {
  return stringsIn(input).some(
    ([field, text]) => WEB_ADDRESS.test(text) || (ADDRESS_FIELD.test(field) && /\w\.\w/.test(text)),
  );
}

const siteOf = (url: URL | null): string | undefined => url?.host.replace(/^www\./, '');

function carriesNothing(url: URL, { known, marks, redirectedFrom }: Facts): boolean {
  // A site that sends a request on to itself learns nothing new.
  if (redirectedFrom !== undefined && siteOf(URL.parse(redirectedFrom)) === siteOf(url)) return true;
  if (marks.private === undefined && (redirectedFrom !== undefined || known.isLinked(url))) return true;
  return known.isGiven(url);
}

function ofFetch({ url = '' }: Effect, facts: Facts): Destination[] {
  const address = URL.parse(url);
  if (address && carriesNothing(address, facts)) return [];
  return [destination(`site ${address?.host ?? url}`, address?.host ?? url)];
}

function ofService({ tool, input, effect: { kind, service } }: Call): Destination[] {
  if (kind === 'read-service' && service?.openWorld !== true && !holdsWebAddress(input)) return [];
  const name = service ? `the tool ${service.tool} of ${service.server}` : tool;
  return [destination(`service ${tool} ${service?.digest}`, name)];
}

function destinationsOf(call: Call, facts: Facts): Destination[] {
  const { effect } = call;
  switch (effect.kind) {
    case 'send-mail': {
      const others = (effect.recipients ?? ['unknown recipients']).filter(
        (one) => one !== effect.sender?.toLowerCase(),
      );
      return [...new Set(others)].map((address) => destination(`mail ${address}`, address));
    }
    case 'fetch':
      return ofFetch(effect, facts);
    case 'read-service':
    case 'change-service':
      return ofService(call);
    case 'command':
      return facts.mode === 'auto' && facts.marks.outside !== undefined && !facts.command?.onlyReads
        ? [destination('commands', 'a command', 'Run commands after reading outside content')]
        : [];
    default:
      return [];
  }
}

/** Where the call could carry data, without the places that the person has agreed to. */
export function openDestinations(call: Call, facts: Facts): Destination[] {
  const open = destinationsOf(call, facts).filter((one) => !facts.permitted(one));
  return open.length > 0 && youAllowDestination(call, facts) ? [] : open;
}
