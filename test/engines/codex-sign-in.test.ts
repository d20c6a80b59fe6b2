import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connectModel } from '../../src/connect/model.ts';
import { disconnectModel } from '../../src/connect/model-remove.ts';
import { signIns } from '../../src/engines/codex/sealed.ts';
import { calling, type ModelReply, type ModelRequest } from '../support/model.ts';
import { loopbackOnly, needsEngines } from '../support/model-engines.ts';
import { makePlace } from '../support/place.ts';
import { descendantsOf, expectGone } from '../support/processes.ts';
import { filesHolding, lastRequest, openChat, serve } from './chatting.ts';
import { relayedCodex, startIssuer, TOKEN_MARK } from './codex-mocks.ts';

/** `page` is where Codex says that the sign-in page is. */
async function setUp(page = 'https://auth.openai.com') {
  const issuer = await startIssuer();
  const pages = {};
  const server = await serve([], pages);
  // Codex insists on an https address here, and makes no use of it.
  const routing = { workspace_backend_origin: server.origin.replace('http', 'https') };
  const account = { id: 'account', account_routing_override: 'NO_CONSTRAINT', ...routing };
  Object.assign(pages, { '/backend-api/wham/accounts/check': { accounts: [account] } });
  const theirs = { CODEX_HOME: '/their/codex', OPENAI_API_KEY: 'theirs', CODEX_APP_SERVER_LOGIN_ISSUER: server.origin };
  const place = makePlace({ env: { ...loopbackOnly(server), ...theirs } });
  const codex = relayedCodex(place, {
    env: issuer.env,
    config: [`openai_base_url="${server.url}"`, `chatgpt_base_url="${server.origin}/backend-api/"`],
    swaps: [[`(?<="verificationUrl":")${issuer.site.url('')}`, page]],
  });
  const chat = await openChat(place, 'full');
  const shown: object[] = [];
  const connecting = { signal: new AbortController().signal, onCode: (code: object) => shown.push(code) };
  const signIn = () => connectModel(chat.whelk.store, { kind: 'codex', program: codex.program }, connecting);
  return { issuer, server, place, codex, chat, shown, signIn };
}

const serialOf = ({ headers }: ModelRequest) => Number(/access-(\d+)$/.exec(headers.authorization ?? '')?.[1]);

/** The model's server, once the access tokens before that one have run out. */
const from = (serial: number, reply: ModelReply) => (request: ModelRequest) =>
  serialOf(request) < serial ? { status: 401, text: `Expired: ${request.headers.authorization}` } : reply;

describe(...needsEngines('the ChatGPT sign-in'), () => {
  test('is made by a device code, is in the clear only while Codex runs, and is revoked on removal', async () => {
    const { issuer, server, place, codex, chat } = await setUp();
    const connected = await place.whelk(['connect', 'model', 'codex', '--program', codex.program]);
    expect(connected.stderr).toContain('open https://auth.openai.com/codex/device and enter the code ABCD-1234');
    expect(connected).toMatchObject({ status: 0, stdout: expect.stringMatching(/^codex\/\S+ is your model/) });
    expect(server.requests).toEqual([]);
    expect(filesHolding(place.root, TOKEN_MARK)).toEqual([]);
    expect(existsSync(join(place.home, 'codex.secrets.json'))).toBe(true);
    const [{ env }] = codex.heard();
    expect(Object.keys(env).filter((name) => /CODEX|OPENAI/.test(name))).toEqual(['CODEX_HOME']);
    expect(env.CODEX_HOME.startsWith(place.home)).toBe(true);

    const copy = join(env.CODEX_HOME, 'auth.json');
    let modes: number[] = [];
    server.play((_request, index) => {
      modes = [copy, env.CODEX_HOME].map((path) => statSync(path).mode & 0o777);
      return index === 0 ? calling('Read', { file_path: copy }) : 'I cannot read that.';
    });
    expect(await chat.say('Hello')).toMatchObject({ status: 'done', calls: [{ status: 'declined' }] });
    expect(modes).toEqual([0o600, 0o700]);
    expect(serialOf(lastRequest(server))).toBe(1);
    expect(filesHolding(place.root, TOKEN_MARK)).toEqual([]);
    expect(server.others.filter((path) => path.startsWith('CONNECT'))).toEqual([]);

    expect(await place.whelk(['connect', 'model', '--remove', 'codex'])).toMatchObject({
      stdout: 'Removed "codex".\n',
    });
    expect(issuer.revoked).toEqual([expect.stringContaining('refresh-1')]);
    place.configure({ model: 'codex/any', providers: { codex: { kind: 'codex', program: codex.program } } });
    await expect(chat.say('Hello', { model: 'codex/any' })).rejects.toThrow(/not signed in.*whelk connect model codex/);
  });

  test('is renewed once for two chats at once, survives a kill -9, and says what to do once it is revoked', async () => {
    const { issuer, server, place, chat, signIn } = await setUp();
    await signIn();
    server.play(from(2, 'Renewed.'));
    const other = await openChat(place);
    const turns = await Promise.all([chat.say('One'), other.say('Two')]);
    expect(turns).toMatchObject([{ reply: 'Renewed.' }, { reply: 'Renewed.' }]);
    expect(turns.flatMap(({ notices }) => notices)).toEqual([expect.stringContaining('Another chat is using')]);
    expect(issuer).toMatchObject({ serial: 2, reused: 0 });

    server.play(from(3, { text: 'Renewed again ', fault: 'stall' }));
    const killed = place.start(['ask', '--json', 'Three']);
    await killed.event(({ type }) => type === 'message.text');
    const started = descendantsOf(killed.child.pid);
    killed.child.kill('SIGKILL');
    await killed.ended;
    expect(filesHolding(place.root, `${TOKEN_MARK}-refresh-3`)).toHaveLength(1);
    expect((await place.whelk(['runs'])).status).toBe(0);
    await expectGone(started);
    expect(filesHolding(place.root, TOKEN_MARK)).toEqual([]);
    server.play(from(4, 'And again.'));
    expect(await chat.say('Four')).toMatchObject({ reply: 'And again.' });
    expect(issuer).toMatchObject({ serial: 4, reused: 0 });

    issuer.serial++;
    server.play(from(6, 'Never.'));
    expect((await chat.say('Five')).error).toBe(
      'The ChatGPT sign-in has run out or was revoked. Sign in with `whelk connect model codex`.',
    );
    expect(filesHolding(place.root, TOKEN_MARK)).toEqual([]);
  });

  test.for(['https://auth.openai.com.example.net', 'http://auth.openai.com'])('is refused on %s', async (page) => {
    const { issuer, chat, shown, signIn } = await setUp(page);
    issuer.isApproved = false;
    await expect(signIn()).rejects.toThrow(/sign-in page that is not on https:\/\/auth.openai.com, so/);
    expect(shown).toEqual([]);
    expect(chat.whelk.store.settings.refresh().providers).toEqual({});
  });

  test('can be removed when no provider was saved with it', async () => {
    const { place, chat, signIn } = await setUp();
    await signIn();
    place.configure({});
    const store = { ...chat.whelk.store, env: {} };
    expect(await disconnectModel(store, 'codex', new AbortController().signal)).toMatch(/^Removed.*end that session/);
    expect(await signIns(store).get('codex')).toBeUndefined();
  });

  test('changes no setting if it is not approved', async () => {
    const { issuer, chat, signIn } = await setUp();
    issuer.isApproved = false;
    await expect(signIn()).rejects.toThrow(/did not go through.*try again/);
    expect(chat.whelk.store.settings.refresh().providers).toEqual({});
  });
});
