import { ModelFailure } from './failure.ts';
import type { Connection } from './model.ts';

const MAX_REPLY_BYTES = 64 * 1024 * 1024;

interface Completion {
  choices?: { message?: { tool_calls?: object[] }; finish_reason?: string }[];
}

/** Some compatible servers answer in one piece although they were asked for a stream. */
async function asStream(response: Response): Promise<Response> {
  const text = await response.text();
  if (!text.trimStart().startsWith('{')) return new Response(text, response);
  const whole = JSON.parse(text) as Completion;
  const choices = whole.choices?.map(({ message, finish_reason }) => ({
    delta: { ...message, tool_calls: message?.tool_calls?.map((call, index) => ({ ...call, index })) },
    finish_reason: finish_reason ?? 'stop',
  }));
  const headers = { 'content-type': 'text/event-stream' };
  return new Response(`data: ${JSON.stringify({ ...whole, choices })}\n\n`, { headers });
}

/** The `fetch` that a provider's client is given. It calls `heard` whenever bytes arrive. */
export function providerFetch({ name, provider }: Connection, heard: () => void): typeof fetch {
  return async (url, init) => {
    // A redirect would take the key, and the chat, to an address that the person did not give.
    const response = await fetch(url, { ...init, redirect: 'manual' });
    const type = response.headers.get('content-type') ?? '';
    if ((response.status >= 300 && response.status < 400) || (response.ok && type.includes('html'))) {
      await response.body?.cancel();
      const what = response.ok ? 'a web page' : 'a redirect';
      throw new ModelFailure('refused', `"${name}" answered with ${what}, not as a model's API. Check its "baseUrl".`);
    }
    let bytes = 0;
    const watch = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        heard();
        bytes += chunk.length;
        if (bytes > MAX_REPLY_BYTES)
          throw new ModelFailure('refused', `"${name}" sent a reply without end. Try again.`);
        controller.enqueue(chunk);
      },
    });
    const watched = new Response(response.body?.pipeThrough(watch), response);
    const isCompletion = provider.kind === 'openai-compatible' && String(url).endsWith('/chat/completions');
    return response.ok && isCompletion && type.includes('json') ? asStream(watched) : watched;
  };
}
