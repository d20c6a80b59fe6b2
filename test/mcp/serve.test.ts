import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { mcpServer, needsMcpPrograms } from '../support/mcp.ts';
import { CLIENTS, mcpClient } from '../support/mcp-client.ts';
import { MAIN, makePlace, type Place } from '../support/place.ts';

const writes = (...names: string[]) =>
  names.map((name) => `await tools.Write({ file_path: '${name}', content: 'x' });`).join('\n');
const accept = (content: object) => ({ action: 'accept', content });
const files = (place: Place) => readdirSync(place.work).sort();
const statuses = async (place: Place) => (await place.whelk(['runs', '--json'])).events.map((run) => run.status);

describe(...needsMcpPrograms('whelk mcp'), () => {
  test.each(CLIENTS)('serves the official client, %s', async (kind) => {
    const place = makePlace();
    const [asked, replies]: [any[], any[]] = [[], []];
    const person = (params: object) => {
      asked.push(params);
      return replies.shift()();
    };
    const client = await mcpClient(place, { kind, person });
    const listed = await client.list();
    expect(listed.map((tool) => tool.name)).toEqual(['run_script', 'find_tools', 'read_output']);
    expect(listed[0].description).toContain(place.work);

    // Questions: a yes, a no, and one answer for the rest of the run.
    replies.push(
      () => accept({ answer: 'allow' }),
      () => ({ action: 'decline' }),
      () => accept({ answer: 'run' }),
    );
    const result = await client.run(
      `${writes('a')} try { ${writes('b')} } catch (e) { console.log(e.name) } ${writes('c', 'd')}`,
    );
    expect(result).toEqual({ isError: false, text: expect.stringMatching(/^Declined\n.*1 declined/s) });
    expect(asked[0].message).toMatch(/Step 1 of the script "A chore".*Write a/s);
    expect([asked.length, files(place)]).toEqual([3, ['a', 'c', 'd']]);

    // A plan, with steps left out.
    replies.push(() => accept({ answer: 'allow', skip: '2 - 3' }));
    const loop = `for (const name of 'efgh') await tools.Write({ file_path: name, content: '' }).catch(() => {})`;
    await client.run(loop, { rehearse: true });
    expect(asked[3].message).toMatch(/plan of.*1 +Write e.*4 +Write h/s);
    expect(files(place)).toEqual(['a', 'c', 'd', 'e', 'h']);

    // Progress, and then cancelling.
    const [stop, seen] = [new AbortController(), Promise.withResolvers<object>()];
    const endless = `progress(1, 4, 'Sorting'); await new Promise((wake) => setTimeout(wake, 100000))`;
    const cancelled = client.run(endless, {}, { signal: stop.signal, onprogress: seen.resolve }).catch(() => 'gone');
    expect(await seen.promise).toMatchObject({ progress: 1, total: 4, message: 'Sorting' });
    stop.abort();
    expect(await cancelled).toBe('gone');
    await expect.poll(() => statuses(place), { timeout: 60_000 }).toEqual(['stopped', 'done', 'done']);

    // One connection is one chat.
    await client.run('kept.n = 41');
    expect((await client.run('return kept.n + 1')).text).toMatch(/^42\n/);
  });
});

describe('whelk mcp', () => {
  test('answers no for a client that cannot ask, and takes no answer from its model', async () => {
    const place = makePlace();
    const client = await mcpClient(place);
    expect(await client.run(writes('a'))).toEqual({
      isError: true,
      text: expect.stringMatching(/Nobody could be asked/),
    });
    expect(await client.run(writes('a'), { answer: 'allow', mode: 'full' })).toMatchObject({ isError: true });
    expect(await client.call('Write', { file_path: 'a', content: '' })).toMatchObject({ isError: true });
    expect(await client.run('return (')).toEqual({ isError: true, text: expect.stringContaining('line 1') });
    expect(files(place)).toEqual([]);
  });

  test('lets a client page through output that was cut', async () => {
    const client = await mcpClient(makePlace());
    const { text } = await client.run('for (let n = 1; n <= 500; n++) console.log("row " + n)');
    expect(text).toContain('read_output');
    const [, run, offset] = /read_output\({ run: "(\w+)", offset: (\d+)/.exec(text)!;
    const rest = (await client.call('read_output', { run, offset })).text;
    expect(text).not.toContain('row 500');
    expect(`${text}\n${rest}`.match(/^row \d+$/gm)).toEqual(Array.from({ length: 500 }, (_, n) => `row ${n + 1}`));
  });

  test('runs calls side by side, and leaves what they did to be undone', async () => {
    const place = makePlace();
    const client = await mcpClient(place, { args: ['--mode', 'edits'] });
    const results = await Promise.all(['a', 'b', 'c'].map((name) => client.run(`${writes(name)} return '${name}'`)));
    expect(results.map(({ text }) => text[0])).toEqual(['a', 'b', 'c']);
    await client.run(writes('d'));
    expect((await place.whelk(['undo', '--yes'])).status).toBe(0);
    expect(files(place)).toEqual(['a', 'b', 'c']);
  });

  test('stops a run whose client leaves while a question waits', async () => {
    const place = makePlace();
    const asked = Promise.withResolvers();
    const person = () => {
      asked.resolve(true);
      return new Promise<object>(() => {});
    };
    const client = await mcpClient(place, { kind: 'version 2 on 2026-07-28', person });
    client.run(writes('a')).catch(() => {});
    await asked.promise;
    await client.close();
    expect([await statuses(place), files(place)]).toEqual([['stopped'], []]);
  });

  test('asks before a send even in full mode, since it cannot see what the client has read', async () => {
    const server = mcpServer({ tools: [{ name: 'post' }] });
    const client = await mcpClient(makePlace({ settings: { mcpServers: { s: server.settings } } }), {
      args: ['--mode', 'full'],
    });
    expect((await client.run('await tools.s__post({ text: "hi" })')).text).toContain('Nobody could be asked');
    expect(server.calls()).toEqual([]);
  });

  test("carries the guard's counts from run to run", async () => {
    const place = makePlace({ files: Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`${n}.txt`, 'x'])) });
    const client = await mcpClient(place, { args: ['--mode', 'full'] });
    const script = 'for (const { path } of (await tools.LS({})).slice(0, 30)) await tools.Delete({ path })';
    const [, run] = /resume: "(\w+)"/.exec((await client.run(script, { calls: 29 })).text)!;
    // A Resume must not count its first 28 again.
    expect((await client.call('run_script', { resume: run, calls: 100 })).isError).toBe(false);
    expect((await client.run(script)).text).toContain('Nobody could be asked');
    expect(files(place)).toHaveLength(11);
  });

  test('cannot be its own server', async () => {
    const place = makePlace();
    place.configure({ mcpServers: { me: { command: process.execPath, args: [MAIN, 'mcp'] } } });
    expect((await place.whelk(['doctor'])).stdout).toContain('Whelk cannot be one of its own MCP servers');
  });
});
