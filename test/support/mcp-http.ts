import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { behave, type ServerPlan } from './mcp-behaviour.ts';

/** The same server over Streamable HTTP on loopback. To `die` is to drop the call's connection. */
export async function mcpHttpServer(plan: ServerPlan & { token?: string; stream?: boolean }) {
  const take = behave(plan);
  const requests: { headers: IncomingHttpHeaders; body: string }[] = [];
  let session = 1;

  const server = createServer(async (request, response) => {
    const [{ headers }, body] = [request, await text(request)];
    requests.push({ headers, body });
    if (plan.token && headers.authorization !== `Bearer ${plan.token}`) return response.writeHead(401).end();
    if (request.method !== 'POST' || request.url !== '/mcp') return response.writeHead(405).end();
    if ((headers['mcp-session-id'] ?? `${session}`) !== `${session}`) return response.writeHead(404).end();
    const message = JSON.parse(body);
    const type = plan.stream ? 'text/event-stream' : 'application/json';
    if (message.id === undefined || !message.method) response.writeHead(202).end();
    else response.writeHead(200, { 'content-type': type, 'mcp-session-id': session }).flushHeaders();
    take(message, {
      send(json) {
        response.write(plan.stream ? `event: message\r\ndata: ${json}\r\n\r\n` : json);
        if (!JSON.parse(json).method) response.end();
      },
      die: () => response.socket?.end(),
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    requests,
    forgetSessions: () => void session++,
  };
}
