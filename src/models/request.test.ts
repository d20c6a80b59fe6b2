import { describe, expect, test } from 'vitest';
import { calling, type MockModel, startModel } from '../../test/support/model.ts';
import type { ApiKind } from '../protocol/provider-kinds.ts';
import { APIS } from '../protocol/provider-kinds.ts';
import type { Model } from './model.ts';
import { requestModel, textOf } from './request.ts';

const KEY = 'sk-planted-4f9a7c21';

function ask(server: MockModel, kind: ApiKind, timeoutSeconds = 60) {
  const connection = { name: 'mock', key: KEY, provider: { kind, baseUrl: server.url, timeoutSeconds, models: {} } };
  const facts = { price: { input: 2, output: 10, cachedInput: 1 } };
  const model: Model = { id: 'mock/one', name: 'one', connection, facts };
  const waits: number[] = [];
  const reply = requestModel(model, {
    prompt: [{ role: 'user', content: [{ type: 'text', text: 'Hello' }] }],
    signal: new AbortController().signal,
    onRetry: (_failure, waitMs) => waits.push(waitMs),
  });
  return Object.assign(reply, { waits });
}

describe.concurrent.each(Object.keys(APIS))('%s', (kind) => {
  test('gives text, calls, tokens and cost', async () => {
    const usage = { input: 1000, output: 100, cached: 400 };
    await using server = await startModel([{ text: 'One moment now.', ...calling('LS', { path: 'a' }), usage }]);
    const reply = await ask(server, kind);
    expect(textOf(reply.parts)).toBe('One moment now.');
    expect(reply.parts.at(-1)).toMatchObject({ type: 'call', tool: 'LS', json: '{"path":"a"}' });
    expect(reply.usage).toEqual({ inputTokens: 1000, outputTokens: 100, cachedTokens: 400, costUsd: 0.0026 });
    expect(JSON.stringify(server.requests[0]?.headers)).toContain(KEY);
  });

  test.for([
    [401, `Incorrect key ${KEY.slice(0, 14)}***`, 'key', /refused the key.*whelk connect model`\.$/],
    [400, `No good: ${KEY}`, 'refused', /No good: \[key\]/],
    [400, 'prompt is too long: 300000 tokens', 'context', /Send less/],
    [429, 'You exceeded your current quota', 'limit', /out of credit/],
  ] as const)('does not try again after a %i "%s"', async ([status, text, failure, message]) => {
    await using server = await startModel([{ status, text }]);
    await expect(ask(server, kind)).rejects.toMatchObject({ kind: failure, message: expect.stringMatching(message) });
    expect(server.requests).toHaveLength(1);
  });

  test('waits as long as Retry-After says, unless that is too long', async () => {
    const limited = (seconds: string) => ({ status: 429, headers: { 'retry-after': seconds } });
    await using server = await startModel([limited('1'), 'Here.', limited('3600')]);
    const reply = ask(server, kind);
    expect(textOf((await reply).parts)).toBe('Here.');
    expect(reply.waits).toEqual([1000]);
    await expect(ask(server, kind)).rejects.toThrow(/rate limit. Try again in 3600 s/);
  });

  test.for(['reset', 'close'] as const)('hands over no call from a stream that ends in a %s', async (fault) => {
    await using server = await startModel([{ text: 'Half', ...calling('Delete'), fault }, 'Whole.']);
    expect((await ask(server, kind)).parts).toMatchObject([{ type: 'text', text: 'Whole.' }]);
  });

  test.for(['hang', 'stall'] as const)('gives up on a %s', async (fault) => {
    await using server = await startModel([{ text: 'Half', fault }]);
    await expect(ask(server, kind, 0.3)).rejects.toThrow(/sent nothing for 0.3 s.*timeoutSeconds/);
  });

  test('follows no redirect, and names a server that is not running', async () => {
    await using elsewhere = await startModel(['Got your key.']);
    await using server = await startModel([{ status: 307, headers: { location: `${elsewhere.url}/messages` } }]);
    await expect(ask(server, kind)).rejects.toThrow(/a redirect/);
    expect(elsewhere.requests).toEqual([]);
    await elsewhere.close();
    await expect(ask(elsewhere, kind)).rejects.toThrow(`cannot reach "mock" at ${elsewhere.origin} (ECONNREFUSED)`);
  });
});
