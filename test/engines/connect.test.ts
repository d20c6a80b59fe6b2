import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { connectByQuestions } from '../../src/cli/connect/model-questions.ts';
import { connectModel } from '../../src/connect/model.ts';
import { USUAL_SERVERS } from '../../src/connect/model-local.ts';
import { check } from '../../src/health/check-models.ts';
import { CLAUDE_SDK, loopbackOnly, needsEngines, PLANTED_KEY } from '../support/model-engines.ts';
import { makePlace } from '../support/place.ts';
import { startSite } from '../support/site.ts';
import { filesHolding, lastRequest, openChat, serve } from './chatting.ts';

const connecting = { signal: new AbortController().signal };
const listing = (...ids: string[]) => ({ '/v1/models': { data: ids.map((id) => ({ id })) } });

test('a key is sealed, used, kept from another address, and removed with its provider', async () => {
  const server = await serve(() => 'Hello.', listing('claude-sonnet-4-5', 'claude-haiku-4-5'));
  const place = makePlace();
  const flags = ['connect', 'model', 'anthropic', '--base-url', server.url, '--key-stdin'];
  const stdin = `\ufeff${PLANTED_KEY}\r\n`;
  expect(await place.whelk(flags, { stdin })).toMatchObject({
    status: 2,
    stderr: 'Say which model to use. "anthropic" lists claude-sonnet-4-5, claude-haiku-4-5.\n',
  });
  const connected = await place.whelk([...flags, '--model', 'claude-haiku-4-5'], { stdin });
  expect(connected).toMatchObject({ status: 0, stdout: 'anthropic/claude-haiku-4-5 is your model.\n' });
  expect(server.requests).toEqual([]);
  const { whelk, say } = await openChat(place);
  expect(await say('Hello')).toMatchObject({ reply: 'Hello.', notices: [] });
  expect(lastRequest(server).headers['x-api-key']).toBe(PLANTED_KEY);
  expect(filesHolding(place.root, PLANTED_KEY)).toEqual([]);

  const elsewhere = await serve([], listing('one'));
  await expect(connectModel(whelk.store, { kind: 'anthropic', baseUrl: elsewhere.url }, connecting)).rejects.toThrow(
    'has no key',
  );
  expect(elsewhere.others).toEqual([]);

  expect((await place.whelk(['connect', 'model', '--remove', 'anthropic'])).status).toBe(0);
  expect(whelk.store.settings.refresh()).toMatchObject({ providers: {} });
  expect(whelk.store.settings.refresh().model).toBeUndefined();
  expect((await whelk.store.secrets.survey()).readable).toEqual([]);
});

test('a wrong key, address or name changes nothing, and the message names it', async () => {
  await using site = await startSite({
    '/v1/models': { status: 401, body: `No such key: ${PLANTED_KEY}` },
    '/models': '<h1>Welcome</h1>',
  });
  const server = await serve([{ status: 404, text: 'No such model' }], listing('one'));
  const place = makePlace();
  const { store } = (await openChat(place)).whelk;
  const kind = 'openai-compatible' as const;
  const cases = [
    [{ baseUrl: site.url('/v1') }, /^"local" refused the key[^:]*$/],
    [{ baseUrl: site.url('') }, /answered with a web page/],
    [{ baseUrl: 'localhost:8080' }, /expected an http or https address/],
    [{ baseUrl: server.url, model: 'two' }, /Check the model's name/],
    [{ baseUrl: server.url, name: 'a/b' }, /letters, digits/],
    [{ baseUrl: server.url, key: 'two\nlines' }, /line break/],
    [{}, /needs a "baseUrl"/],
  ] as const;
  for (const [draft, message] of cases) {
    await expect(connectModel(store, { kind, key: PLANTED_KEY, ...draft }, connecting)).rejects.toThrow(message);
  }
  expect(store.settings.refresh().providers).toEqual({});
  expect((await store.secrets.survey()).readable).toEqual([]);
});

test('a bare address is completed, and a model that is on no list is tried first', async () => {
  const server = await serve(['OK'], listing('one'));
  const { store } = (await openChat(makePlace())).whelk;
  const draft = { kind: 'openai-compatible' as const, baseUrl: server.origin, model: 'unlisted', tools: true };
  expect(await connectModel(store, draft, connecting)).toEqual({ model: 'local/unlisted', tools: true });
  expect(store.settings.refresh().providers.local?.baseUrl).toBe(server.url);
  expect(server.requests).toMatchObject([{ path: '/v1/chat/completions', body: { max_tokens: 16 } }]);
});

test('a server that runs on this computer is offered first, and one that does not is left out', async () => {
  const [ollama, stopped] = [
    await serve([], { ...listing('qwen3:8b', 'nomic-embed-text'), '/api/show': { capabilities: ['tools'] } }),
    await serve(),
  ];
  await stopped.close();
  expect(USUAL_SERVERS.map(({ title, baseUrl }) => [title, new URL(baseUrl).port])).toEqual([
    ['Ollama', '11434'],
    ['LM Studio', '1234'],
  ]);
  const servers = USUAL_SERVERS.map((usual, index) => ({ ...usual, baseUrl: [ollama, stopped][index]!.url }));
  const { store } = (await openChat(makePlace())).whelk;
  const [input, output] = [new PassThrough(), new PassThrough()];
  const prompts = ['Which model do you want to use?', 'Which model?'];
  let screen = '';
  output.on('data', (text) => {
    screen += text;
    if (prompts[0] && screen.includes(prompts[0]) && prompts.shift()) setImmediate(() => input.write('\r'));
  });
  const connected = await connectByQuestions(store, {}, connecting, { input, output, servers });
  expect(connected).toEqual({ model: 'ollama/qwen3:8b', tools: true });
  expect(screen).toMatch(/Ollama.*running on this computer/);
  expect(screen).not.toMatch(/LM Studio|nomic/);
  expect(store.settings.refresh().providers.ollama).toMatchObject({ kind: 'openai-compatible', baseUrl: ollama.url });
  expect(ollama.requests).toEqual([]);
});

test('Health says what it saw of each model, and spends no tokens', async () => {
  const [server, stopped] = [await serve([], listing('one', 'chatty')), await serve()];
  await stopped.close();
  const place = makePlace();
  const { whelk } = await openChat(place);
  expect((await check(whelk, new AbortController().signal)).map(({ status }) => status)).toEqual(['off', 'off']);
  const providers = { mock: server.provider, off: stopped.provider, codex: { kind: 'codex', program: '/nowhere' } };
  const fallbacks = ['mock/chatty', 'mock/typo', 'off/one', 'codex/one'];
  place.configure({ model: 'mock/one', helperModel: 'gone/one', fallbacks, providers });
  expect((await check(whelk, new AbortController().signal)).map(({ status, text }) => `${status} ${text}`)).toEqual([
    'ok mock/one: its server answers, and lists it.',
    expect.stringMatching(/^problem .*no provider called "gone"/),
    expect.stringMatching(/^ok .*can only chat/),
    expect.stringMatching(/does not list that name/),
    expect.stringMatching(/^problem .*cannot reach "off"/),
    expect.stringMatching(/^problem .*cannot find Codex/),
  ]);
  expect(server.requests).toEqual([]);
});

test('a default install holds neither Codex nor the Claude SDK, and a failed install leaves nothing', async () => {
  const lockfile = readFileSync(join(import.meta.dirname, '../../package-lock.json'), 'utf8');
  expect(lockfile).not.toMatch(/@openai\/codex|claude-agent-sdk/);
  const place = makePlace();
  const env = { PATH: join(place.root, 'bin') };
  mkdirSync(env.PATH);
  const missing = await place.whelk(['connect', 'model', 'claude-code'], { env });
  expect(missing).toMatchObject({ status: 2, stderr: expect.stringContaining('connect model claude-code --install') });
  const failed = await place.whelk(['connect', 'model', 'codex', '--install'], { env });
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining('npm is not on the PATH') });
  expect(readdirSync(join(place.home, 'programs'))).toEqual([]);
  expect(existsSync(join(place.home, 'config.json'))).toBe(false);
});

describe(...needsEngines("the person's own programs"), () => {
  test.for(['codex', 'claude-code'] as const)(
    '%s is found beside the PATH, connected with a key, and is no helper model',
    async (kind) => {
      const server = await serve(['Hello.'], listing('one'));
      const place = makePlace({ env: { PATH: join(CLAUDE_SDK, '../../.bin'), ...loopbackOnly(server) } });
      const { whelk, say } = await openChat(place);
      const draft = { kind, baseUrl: server.url, key: PLANTED_KEY };
      expect(await connectModel(whelk.store, draft, connecting)).toMatchObject({ tools: true });
      expect(await say('Hello')).toMatchObject({ reply: 'Hello.' });
      await expect(connectModel(whelk.store, { ...draft, use: 'helper' }, connecting)).rejects.toThrow('cannot be the');
      expect(filesHolding(place.root, PLANTED_KEY)).toEqual([]);
    },
  );
});
