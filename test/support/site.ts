import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
}

/** HTML, a whole reply, or a function that gives either. One that gives nothing answers through `response`, or hangs. */
export type Page =
  | string
  | Reply
  | ((request: IncomingMessage, response: ServerResponse) => string | Reply | undefined | Promise<string | Reply>);

export interface Visit {
  method: string;
  /** With its query. */
  path: string;
  headers: IncomingHttpHeaders;
}

export const redirect = (location: string, status = 302): Reply => ({ status, headers: { location } });

/**
 * A web site on loopback that records what it is asked. `pages` is keyed by path, with or without the query; `*` takes
 * the rest, which otherwise get a 404. Close it with `await using site = await startSite(…)`, or with `close`.
 */
export async function startSite(pages: Record<string, Page> = {}) {
  const requests: Visit[] = [];
  const server = createServer(async (request, response) => {
    const path = request.url ?? '/';
    requests.push({ method: request.method ?? '', path, headers: request.headers });
    const page = pages[path] ?? pages[path.replace(/\?.*/, '')] ?? pages['*'] ?? { status: 404, body: 'Not found' };
    const made = typeof page === 'function' ? await page(request, response) : page;
    if (made === undefined) return;
    const { status = 200, headers, body }: Reply = typeof made === 'string' ? { body: made } : made;
    response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const host = `127.0.0.1:${port}`;

  async function close() {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  }

  return {
    ...{ port, host, requests, close },
    /** Can be changed while the site runs. */
    pages,
    url: (path = '/') => `http://${host}${path}`,
    /** The settings that let Whelk fetch from this site. */
    settings: { web: { allowHosts: [host] } },
    [Symbol.asyncDispose]: close,
  };
}
export type Site = Awaited<ReturnType<typeof startSite>>;
