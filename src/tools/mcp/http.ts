import {
  type AuthProvider,
  isJSONRPCRequest,
  type JSONRPCMessage,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { Problem } from '../../protocol/problem.ts';
import type { ExactJson } from './json.ts';
import { MAX_MESSAGE_CHARS } from './stdio.ts';
import type { Filled } from './values.ts';

/** The code of the error that stands in for an answer whose stream ended without it. */
export const STREAM_ENDED = -31_999;

/** Quotes long integers in a JSON body, or in each `data:` line of an event stream, before the SDK can round them. */
function quoting(json: ExactJson, isStream: boolean): TransformStream<string, string> {
  let unread = '';
  return new TransformStream({
    transform(text, out) {
      const end = isStream ? Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1 : 0;
      const lines = end > 0 ? unread + text.slice(0, end) : '';
      unread = end > 0 ? text.slice(end) : unread + text;
      if (unread.length > MAX_MESSAGE_CHARS) throw new Error(`it sent a message of over ${MAX_MESSAGE_CHARS / 1e6} MB`);
      if (lines) out.enqueue(lines.replace(/(?<=(?:^|[\r\n])data: ?)[{[][^\r\n]*/g, json.quote));
    },
    flush: (out) => out.enqueue(isStream ? unread : json.quote(unread)),
  });
}

const exactFetch =
  (json: ExactJson) =>
  async (url: string | URL, init?: RequestInit): Promise<Response> => {
    const response = await fetch(url, init);
    if (response.status !== 200 || !response.body) return response;
    const isStream = response.headers.get('content-type')?.includes('text/event-stream') ?? false;
    const text = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(quoting(json, isStream));
    return new Response(text.pipeThrough(new TextEncoderStream()), response);
  };

/** Fails a request as soon as its stream is lost. The SDK would wait for the timeout. */
class HttpTransport extends StreamableHTTPClientTransport {
  override send(
    message: JSONRPCMessage,
    options?: Parameters<StreamableHTTPClientTransport['send']>[1],
  ): Promise<void> {
    if (!isJSONRPCRequest(message) || message.method !== 'tools/call') return super.send(message, options);
    // After a real answer the SDK ignores this one.
    const error = { code: STREAM_ENDED, message: 'the connection was lost' };
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}

function addressOf(server: Filled): URL {
  const url = URL.parse(server.url ?? '');
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') throw new Problem('its url is not an http(s) address');
  return url;
}

export function httpTransport(server: Filled, json: ExactJson, authProvider: AuthProvider | undefined): Transport {
  const options = { requestInit: { headers: server.headers }, fetch: exactFetch(json), authProvider };
  const url = addressOf(server);
  return server.type === 'sse' ? new SSEClientTransport(url, options) : new HttpTransport(url, options);
}
