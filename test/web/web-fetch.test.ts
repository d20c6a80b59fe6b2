import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync, zstdCompressSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { makePlace } from '../support/place.ts';
import { redirect, type Site, startSite } from '../support/site.ts';

const MB = 1024 * 1024;

/** Makes the calls in one run, and gives each one's answer, or its error's message. */
async function fetchAll(allowed: Site[], inputs: any[]) {
  const place = makePlace({ settings: { web: { allowHosts: allowed.map(({ host }) => host) } } });
  const calls = inputs.map((input) => (typeof input === 'string' ? { url: input } : input));
  const script = `const answers = await Promise.all(${JSON.stringify(calls)}.map((one) => tools.WebFetch(one).catch((e) => e.message)));
    await tools.Write({ file_path: 'answers.json', content: JSON.stringify(answers) });`;
  // The person names the addresses, so the guard has nothing to ask.
  const given = `urls=${calls.map(({ url }) => url).join(' ')}`;
  const { run } = await place.run(script, ['--mode', 'full', '--keep-going', '--arg', given]);
  expect(run.status, run.result).toBe('done');
  return JSON.parse(place.read('answers.json'));
}
const saying = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));

test('answers with the page, follows redirects, and sends no cookie back', async () => {
  const packed = { gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync, zstd: zstdCompressSync };
  await using site = await startSite({
    '/shop/': '<title>Shop</title><h1>Mugs</h1><a class="item" href="mug?a=1">Mug</a>',
    '/old': { status: 301, headers: { location: 'shop/', 'set-cookie': 'visit=1' } },
    '/accent': redirect(Buffer.from('/café').toString('latin1')),
    '/caf%C3%A9': 'Open',
    '/broken': { status: 500, body: '<h1>Sorry</h1>' },
    '/raw': { headers: { 'content-encoding': 'deflate' }, body: deflateRawSync('Packed') },
    ...Object.fromEntries(
      Object.entries(packed).map(([name, pack]) => [
        `/${name}`,
        { headers: { 'content-encoding': name }, body: pack('Packed') },
      ]),
    ),
  });
  const [page, accent, broken, ...unpacked] = await fetchAll(
    [site],
    [
      { url: site.url('/old'), select: '.item', attribute: 'href' },
      ...['accent', 'broken', 'raw', ...Object.keys(packed)].map((path) => site.url(`/${path}`)),
    ],
  );
  expect(page).toEqual({
    ...{ url: site.url('/shop/'), status: 200, title: 'Shop', text: `# Mugs\n\n[Mug](${site.url('/shop/mug?a=1')})` },
    ...{ links: [site.url('/shop/mug?a=1')], tables: [], jsonLd: [], microdata: [], meta: {}, matches: ['mug?a=1'] },
  });
  expect(accent.text).toBe('Open');
  expect(broken).toMatchObject({ status: 500, text: '# Sorry' });
  expect(unpacked.map(({ text }: any) => text)).toEqual(Array(5).fill('Packed'));
  expect(site.requests.filter(({ method, headers }) => method !== 'GET' || headers.cookie)).toEqual([]);
});

test('each bound, and each broken reply, fails its own call with the cause', async () => {
  await using site = await startSite({
    '/large': { body: Buffer.alloc(10 * MB + 1, 'a') },
    '/swells': { headers: { 'content-encoding': 'gzip' }, body: gzipSync(Buffer.alloc(11 * MB)) },
    '/corrupt': { headers: { 'content-encoding': 'gzip' }, body: 'plain' },
    '/circle': redirect('/circle'),
    '/silent': () => undefined,
    '/stalls': (_request, response) => void response.write('<p>The start'),
    '/cut': (request, response) => {
      response.writeHead(200, { 'content-length': 100 }).write('Half', () => request.socket.destroy());
      return undefined;
    },
    '/deep': '<div>'.repeat(1001),
    '/fine': 'Fine',
  });
  const answers = await fetchAll(
    [site],
    [
      ...['/large', '/swells', '/corrupt', '/circle', '/cut', '/deep'].map((path) => site.url(path)),
      ...['/silent', '/stalls'].map((path) => ({ url: site.url(path), timeout: 300 })),
      { url: site.url('/fine'), select: 'p[' },
      { url: site.url('/fine'), attribute: 'href' },
      site.url(`/${'a'.repeat(9000)}`),
      `http://me:secret@${site.host}/`,
      'shop page',
      site.url('/fine'),
    ],
  );
  expect(answers).toEqual([
    ...saying('limit of 10 MB', 'limit of 10 MB', 'cannot be unpacked', 'redirects more than 10 times'),
    ...saying('closed the connection', 'limit of 1,000 elements', 'timed out after 0.3 s', 'timed out after 0.3 s'),
    ...saying('not a CSS selector', 'select', 'limit of 8,192', 'user name or password', 'not a web address'),
    expect.objectContaining({ text: 'Fine' }),
  ]);
  expect(site.requests.filter(({ path }) => path === '/circle')).toHaveLength(11);
});

test('a busy server is asked again three times, and not at all if it wants a long wait', async () => {
  const busy = (wait: string) => ({ status: 429, headers: { 'retry-after': wait } });
  await using site = await startSite({ '/always': busy('0'), '/tomorrow': busy('86400'), '/bare': { status: 503 } });
  const answers = await fetchAll(
    [site],
    ['/always', '/tomorrow', '/bare'].map((path) => site.url(path)),
  );
  expect(answers).toMatchObject([
    { status: 429 },
    { status: 429, note: expect.stringContaining('86,400 seconds') },
    { status: 503 },
  ]);
  expect(site.requests.map(({ path }) => path).sort()).toEqual([...Array(4).fill('/always'), '/bare', '/tomorrow']);
});

test('a loopback server that is not listed is never reached, by any spelling or redirect, even in full mode', async () => {
  await using hidden = await startSite({ '*': 'Hidden' });
  const spellings = ['127.0.0.1', 'localhost', '2130706433', '0x7f.1', '127.1', '[::ffff:127.0.0.1]'];
  const urls = spellings.map((host) => `http://${host}:${hidden.port}/`);
  await using site = await startSite({
    ...Object.fromEntries(urls.map((url, at) => [`/${at}`, redirect(url)])),
    '/scheme': redirect(`ftp://${hidden.host}/`),
  });
  const answers = await fetchAll([site], [...urls, ...Object.keys(site.pages).map((path) => site.url(path))]);
  expect(answers).toEqual([
    ...Array(urls.length * 2).fill(expect.stringMatching(`private or link-local.*:${hidden.port}" to web.allowHosts`)),
    ...saying('not a web address'),
  ]);
  expect(hidden.requests).toEqual([]);
});

test('a proxy that is set is not used, and a failure says so', async () => {
  await using proxy = await startSite({ '*': 'Proxy' });
  await using site = await startSite({ '/': 'Direct', '/cut': (request) => void request.socket.destroy() });
  const place = makePlace({ settings: site.settings, env: { HTTP_PROXY: proxy.url(), NODE_USE_ENV_PROXY: '1' } });
  const script = `const get = (url) => tools.WebFetch({ url }).then(({ text }) => text, String);
    return [await get('${site.url()}'), await get('${site.url('/cut')}')];`;
  const { value } = await place.run(script, [], { answer: () => 'allow' });
  expect(value).toEqual(['Direct', expect.stringContaining('does not use the proxy in HTTP_PROXY')]);
  expect(proxy.requests).toEqual([]);
});

test('after a private file was read, a redirect to another site asks first', async () => {
  await using other = await startSite({ '/': 'Other' });
  await using site = await startSite({ '/': redirect(other.url()) });
  const settings = { web: { allowHosts: [site.host, other.host] } };
  const place = makePlace({ settings, files: { 'notes.txt': 'private' } });
  const ended = await place.run(
    `await tools.Read({ file_path: 'notes.txt' });
     return [await tools.WebFetch({ url: '${site.url()}' }).catch((error) => error.name)];`,
    [],
    { answer: ({ reason }) => (reason.includes(other.host) ? 'deny' : 'allow') },
  );
  expect(ended.value).toEqual(['Declined']);
  expect(ended.questions.at(-1).reason).toContain('redirects there');
  expect([site.requests.length, other.requests.length]).toEqual([1, 0]);
});

test('Stop ends a fetch that hangs', async () => {
  const { promise: asked, resolve } = Promise.withResolvers<{ closed: Promise<unknown> }>();
  await using site = await startSite({ '/': ({ socket }) => void resolve({ closed: once(socket, 'close') }) });
  const place = makePlace({ settings: site.settings });
  const running = place.startScript(`await tools.WebFetch({ url: '${site.url()}', timeout: 120000 })`, [
    '--seconds',
    '600',
  ]);
  const { closed } = await asked;
  running.child.kill('SIGINT');
  await closed;
  expect(await running.ended).toMatchObject({ status: 130, run: { status: 'stopped' } });
});

describe(...needs('HTTPS', ['openssl'], 'sudo apt-get install openssl'), () => {
  test('a page arrives only once its certificate is trusted', async () => {
    const place = makePlace();
    const making =
      'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', making.split(' '), { cwd: place.work, stdio: 'ignore' });
    await using server = createServer({ key: place.read('key'), cert: place.read('cert') }, (_, response) =>
      response.end('Safe'),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const host = `127.0.0.1:${(server.address() as any).port}`;
    place.configure({ web: { allowHosts: [host] } });
    const script = `return tools.WebFetch({ url: 'https://${host}/' })`;

    expect((await place.run(script)).run.result).toContain('its certificate is not trusted');
    const env = { NODE_EXTRA_CA_CERTS: join(place.work, 'cert') };
    expect((await place.run(script, [], { env })).value.text).toBe('Safe');
  });
});
