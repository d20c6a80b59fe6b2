import * as z from 'zod';
import type { Effect } from '../../protocol/effect.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Thread } from '../thread.ts';
import { type CallContext, defineTool, type Tool } from '../tool.ts';
import type { Client, Reply } from './client.ts';
import { type Content, Page, type PageRequest } from './page.ts';
import { parseUrl, staysOnSite } from './url.ts';

const TIMEOUT_MS = 20_000;
const MAX_TIMEOUT_MS = 120_000;
const MAX_REDIRECTS = 10;

export type PageReader = Thread<PageRequest, Content>;

const Input = z
  .object({
    url: z.string(),
    select: z.string().optional(),
    attribute: z.string().optional(),
    timeout: z.number().positive().max(MAX_TIMEOUT_MS).optional(),
  })
  .refine(({ select, attribute }) => select || !attribute, { path: ['select'], error: 'Needed with attribute' });

function fetching(url: URL, summary = `Fetch ${url.href}`): Effect {
  return { kind: 'fetch', summary, url: url.href, brings: { marks: ['outside'], source: `the page ${url.href}` } };
}

async function follow(first: URL, timeoutMs: number, client: Client, context: CallContext): Promise<[URL, Reply]> {
  let url = first;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const reply = await client.get(url, timeoutMs, context.signal);
    if (reply.location === undefined) return [url, reply];
    const next = parseUrl(reply.location, url);
    if (!staysOnSite(url, next)) {
      const effect = fetching(next, `Follow a redirect from ${url.host} to ${next.href}`);
      await context.authorize(effect);
      if (effect.brings) context.brought(effect.brings);
    }
    url = next;
  }
  throw new Problem(`${first.href} redirects more than ${MAX_REDIRECTS} times. It may need cookies or a sign-in.`);
}

export function webFetch(client: () => Promise<Client>, reader: PageReader): Tool<z.infer<typeof Input>, Page> {
  return defineTool({
    name: 'WebFetch',
    label: 'Fetched a page',
    about: 'Read a web page',
    description:
      'GET a page; no JavaScript runs. text is Markdown. An error status is an answer. select (CSS) fills matches. timeout in ms.',
    input: Input,
    answer: Page,
    example: { url: 'https://example.org/shop', select: '.price' },
    effect: ({ url }) => fetching(parseUrl(url)),
    async run({ url: address, timeout = TIMEOUT_MS, ...selection }, context) {
      reader.prepare();
      const [url, reply] = await follow(parseUrl(address), timeout, await client(), context);
      const { body, contentType } = reply;
      const content = await reader.ask(url.href, { url: url.href, body, contentType, selection }, context.signal);
      return { url: url.href, status: reply.status, ...content, ...(reply.note && { note: reply.note }) };
    },
  });
}
