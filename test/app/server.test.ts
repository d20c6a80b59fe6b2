import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { API } from '../../src/protocol/api.ts';
import { isLocked } from '../../src/store/lock.ts';
import { MAIN, makePlace } from '../support/place.ts';
import { serveAt, startApp } from './app.ts';

const ROUTES = Object.keys(API);
const JPEG = Buffer.from('ffd8ffe000104a4649460001', 'hex');

/** `fetch` would not send a Host or an Origin of our choosing. */
function send(port: number, route: string, headers = {}, body?: string) {
  const [method, path] = route.split(' ');
  return new Promise<{ status?: number; headers: any; text: string }>((resolve, reject) => {
    const sent = request({ host: '127.0.0.1', port, method, path, headers, agent: false }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, text: await text(response) }),
    );
    sent.on('error', reject).end(body);
  });
}

describe('who gets in', () => {
  test('every route refuses a request without the token, or from another Host, Origin or site', async () => {
    const { port, token } = await startApp();
    const signedIn = await send(port, `GET /?token=${token}`);
    expect(signedIn).toMatchObject({ status: 303, headers: { location: expect.stringMatching(/^\/#pass=\w+$/) } });
    expect(signedIn.headers['set-cookie'][0]).toMatch(/HttpOnly; SameSite=Strict/);
    const cookie = signedIn.headers['set-cookie'][0].split(';')[0];
    const pass = signedIn.headers.location.slice(2);
    expect(JSON.stringify(signedIn)).not.toContain(token);
    expect((await send(port, `GET /api/chats?${pass}`, { cookie })).status).toBe(200);
    const page = await send(port, 'GET /', { cookie });
    expect(page.headers['content-security-policy']).toMatch(
      /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
    );

    const script = /src="(.+?\.js)"/.exec(page.text)![1];
    const api = ROUTES.map((route) => route.replace(' ', ' /api').replaceAll(':', ''));
    const strangers: [number, object][] = [
      [401, {}],
      [401, { authorization: `Bearer ${token.slice(1)}` }],
      [401, { cookie: `${cookie}0` }],
      [403, { cookie, host: `whelk.example:${port}` }],
      [403, { cookie, origin: 'https://whelk.example' }],
      [403, { cookie, origin: `http://127.0.0.1:${port + 1}` }],
      [403, { cookie, origin: 'null' }],
      [403, { cookie, 'sec-fetch-site': 'same-site' }],
    ];
    expect(api).toContain('GET /api/events');
    for (const route of [
      ...api,
      'GET /',
      `GET ${script}`,
      'GET /api/openapi.json',
      'OPTIONS /api/chats',
      'GET /else',
    ]) {
      const answers = await Promise.all(strangers.map(([, headers]) => send(port, `${route}?${pass}`, headers)));
      expect(
        answers.map(({ status }) => status),
        route,
      ).toEqual(strangers.map(([status]) => status));
    }
    // All that a server on another port can learn is the cookie.
    const learned = cookie.split('=')[1];
    for (const route of [...api, 'GET /%61pi/chats', `GET /api/chats?pass=${learned}`, `GET /?token=${learned}`]) {
      for (const headers of [{ cookie }, { authorization: `Bearer ${learned}` }])
        expect((await send(port, route, headers)).status, route).toBe(401);
    }
    expect((await send(port, 'GET /?token=wrong')).status).toBe(401);
    expect((await send(port, `GET /api/chats?token=${token}`)).status).toBe(401);
  });

  test("a picture is served only from the chat's work folders, and a protected folder is not listed", async () => {
    const { place, api, origin, token } = await startApp({
      files: { 'a.jpg': JPEG, 'page.jpg': '<svg onload="x()"/>' },
    });
    writeFileSync(join(place.root, 'outside.jpg'), JPEG);
    symlinkSync(join(place.root, 'outside.jpg'), join(place.work, 'link.jpg'));
    const { chat } = (await place.run('return 1')).run;
    const picture = (path) =>
      fetch(`${origin}/api/chats/${chat}/picture?path=${path}`, { headers: { authorization: `Bearer ${token}` } });
    expect((await picture('a.jpg')).headers.get('content-type')).toBe('image/jpeg');
    for (const path of ['../outside.jpg', 'page.jpg', '.', 'none.jpg'])
      expect((await picture(path)).status, path).toBe(404);
    expect(await (await picture('link.jpg')).json()).toEqual({ error: expect.stringContaining('link') });
    expect((await api(`GET /folders?path=${place.home}`)).body.error).toMatch(/Whelk does not work in/);
  });
});

describe('bad input', () => {
  test('every route answers it with one short message, and changes nothing', async () => {
    const { place, api, port, token, server } = await startApp();
    const { chat, run } = (await place.run('return 1')).run;
    const settings = readFileSync(join(place.home, 'config.json'), 'utf8');
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const big = JSON.stringify({ text: 'x'.repeat(1024 * 1024) });

    for (const route of ROUTES) {
      const path = route.replace(' ', ' /api').replaceAll(':', '');
      const answers = /^(GET|DELETE)/.test(route)
        ? [await send(port, `${path}?surprise=1`, headers)]
        : await Promise.all(['{"surprise":1}', '{"a":', '[]', 'null'].map((body) => send(port, path, headers, body)));
      for (const { status, text } of answers)
        expect([status, JSON.parse(text).error], route).toEqual([400, expect.stringMatching(/^.{10,200}\.$/)]);
    }
    for (const more of [{}, { 'transfer-encoding': 'chunked' }]) {
      expect(await send(port, 'POST /api/chats', { ...headers, ...more }, big)).toMatchObject({
        status: 413,
        text: expect.stringContaining('1 MB'),
      });
    }

    const start = { mode: 'ask', folders: [place.work] };
    const header = { title: 'A', description: '', args: [] };
    const cases: [string, unknown, RegExp][] = [
      ['POST /chats', { ...start, text: 'Hello' }, /No model is set up/],
      ['POST /chats', { ...start, text: 'Hello', mode: 'wild' }, /^mode: /],
      ['POST /chats', { ...start, text: 'Hello', folders: [join(place.work, 'none')] }, /does not exist/],
      ['POST /chats/none/messages', { text: 'Hello' }, /no such chat/],
      ['POST /chats/none/stop', {}, /no such chat/],
      [`PATCH /chats/${chat}`, { title: ' ' }, /Give it a name/],
      [`PATCH /chats/${chat}`, { folders: [place.home] }, /cannot be the work folder/],
      [`PATCH /chats/${chat}`, { model: 'none/one' }, /no provider called "none"/],
      ['DELETE /chats/none', undefined, /no such chat/],
      ['GET /chats?limit=0', undefined, /^limit: /],
      ['GET /chats/none/changes', undefined, /no such chat/],
      [`GET /chats/${chat}/picture?path=%00`, undefined, /./],
      ['GET /runs/none', undefined, /no such run/],
      ['POST /runs/none/stop', {}, /no such run/],
      [`POST /runs/${run}/resume`, {}, /finished|done/],
      ['GET /calls/none', undefined, /no such call/],
      ['GET /undo/none', undefined, /none/],
      ['POST /undo/none', {}, /none/],
      ['GET /folders?path=/no/such/folder', undefined, /There is no folder/],
      ['GET /folders?path=%00', undefined, /cannot/],
      ['POST /scripts', { run, name: '../up', header }, /cannot be a script's name/],
      [
        'POST /scripts',
        {
          run,
          name: 'a',
          header: { ...header, args: [{ name: 'n', type: 'number', required: false, default: 'x', description: '' }] },
        },
        /number/,
      ],
      ['DELETE /scripts/rename-photos', undefined, /no saved script/],
      ['POST /scripts/none/runs', start, /no such script/],
      ['POST /scripts/rename-photos/runs', { ...start, args: { folde: '.' } }, /folde/],
      ['PATCH /settings', { model: 'none' }, /provider\/name/],
      ['PATCH /settings', { model: '' }, /provider\/name/],
      ['PATCH /models', { model: '__proto__/x', tools: true }, /no provider/],
      ['PATCH /tools/None', { on: false }, /no tool named None/],
      ['DELETE /rules/none', undefined, /no such rule/],
      ['DELETE /grants/none', undefined, /always allowed/],
      ['POST /providers/test', { kind: 'openai-compatible' }, /baseUrl/],
      ['POST /providers/test', { kind: 'openai-compatible', baseUrl: 'file:///x' }, /http or https/],
      ['DELETE /providers/none', undefined, /no provider/],
      ['POST /mail', { account: { address: 'me', imap: { host: 'mail.invalid' } } }, /bare address/],
      ['DELETE /mail/me@example.org', undefined, /no mail account/],
      ['POST /servers', { name: 'notes' }, /"command" or "url"/],
      ['POST /servers', { name: 'notes', command: join(place.work, 'none') }, /does not work/],
      ['POST /servers/none/test', {}, /no MCP server/],
      ['DELETE /servers/none', undefined, /no MCP server/],
      ['POST /assistants/Cursor/import', {}, /no settings of Cursor/],
      ['GET /nothing/%E0%A4%A', undefined, /nothing at this address/],
    ];
    for (const [route, body, message] of cases) {
      const answer = await api(route, body);
      expect
        .soft([Math.floor(answer.status / 100), answer.body.error], route)
        .toEqual([4, expect.stringMatching(message)]);
    }
    expect((await api('GET /chats')).body).toHaveLength(1);
    expect(readFileSync(join(place.home, 'config.json'), 'utf8')).toBe(settings);
    server.child.kill('SIGTERM');
    expect(await server.ended).toMatchObject({ status: 0, stderr: expect.stringMatching(/^Whelk is running.*\n$/) });
  });

  test('damaged settings are named and left alone, and the app works again once they are mended', async () => {
    const { place, api } = await startApp();
    const damaged = '{\n  "localServers": [],\n  "model": 3\n}';
    writeFileSync(join(place.home, 'config.json'), damaged);
    const second = await serveAt(place);
    for (const [route, body] of [['GET /overview'], ['GET /health'], ['PATCH /tools/Bash', { on: true }]] as const) {
      expect((await second.api(route, body)).body.error, route).toMatch(/config\.json.*3.*model/);
    }
    expect(readFileSync(join(place.home, 'config.json'), 'utf8')).toBe(damaged);
    place.configure({ localServers: [] });
    expect([(await api('GET /overview')).status, (await second.api('GET /overview')).status]).toEqual([200, 200]);
  });
});

test('serve holds app.lock, names a port that it cannot have, and describes its API', async () => {
  const { place, api, port, server } = await startApp();
  const [taken, wrong] = await Promise.all(
    [String(port), 'many'].map((one) => place.whelk(['serve', '--no-open', '--port', one])),
  );
  expect(taken).toMatchObject({ status: 1, stderr: expect.stringContaining('another program is using it') });
  expect(wrong).toMatchObject({ status: 2, stderr: expect.stringContaining('A port is a whole number') });

  const { paths } = (await api('GET /openapi.json')).body;
  expect(Object.values(paths).flatMap((methods: any) => Object.keys(methods))).toHaveLength(ROUTES.length);
  expect(paths['/api/questions/{question}'].post.requestBody.content['application/json'].schema.required).toEqual([
    'answer',
  ]);

  expect(isLocked(join(place.home, 'app.lock'))).toBe(true);
  server.child.kill('SIGINT');
  await server.ended;
  expect(isLocked(join(place.home, 'app.lock'))).toBe(false);
});

test('a bare whelk opens the browser at an address that signs in once', async () => {
  const place = makePlace({ settings: { localServers: [] } });
  const opened = join(place.root, 'opened');
  for (const opener of ['xdg-open', 'open']) {
    writeFileSync(join(place.root, opener), `#!/bin/sh\necho "$1" > '${opened}'`, { mode: 0o755 });
  }
  const server = place.start(['--port', '0'], { env: { DISPLAY: 'none', PATH: `${place.root}:${place.env.PATH}` } });
  const [printed] = await server.printed(/http\S+(?=\n)/);
  await expect.poll(() => readFileSync(opened, 'utf8'), { timeout: 60_000 }).toMatch(/token=\w+\n/);
  const address = readFileSync(opened, 'utf8').trim();
  expect(address).not.toBe(printed);
  const visit = async () => (await fetch(address, { redirect: 'manual' })).status;
  expect([await visit(), await visit()]).toEqual([303, 401]);
});

test('the whole page, with its Latin letters, is under 250 KB compressed', () => {
  const folder = join(dirname(MAIN), 'web');
  const names = readdirSync(folder).filter((name) => /\.(html|js|css|svg)$|-latin-wght/.test(name));
  const bytes = names.reduce((sum, name) => sum + gzipSync(readFileSync(join(folder, name))).length, 0);
  expect(names.length).toBeGreaterThan(4);
  expect(bytes).toBeLessThan(250_000);
});
