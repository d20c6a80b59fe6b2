import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { API } from '../../src/protocol/api.ts';
import { isLocked } from '../../src/store/lock.ts';
import { MAIN, makePlace } from '../support/place.ts';
import { startApp } from './app.ts';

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
