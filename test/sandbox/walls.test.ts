// Each wall is tried alone, around a module that raises no fence, and beside a process with no wall at all.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { Sealed, sealedCommand } from '../../src/sandbox/launch.ts';
import { findWall } from '../../src/sandbox/wall.ts';
import { needs } from '../support/needs.ts';
import { makePlace } from '../support/place.ts';
import { descendantsOf } from '../support/processes.ts';
import { listen } from './sealed.ts';

async function prepare() {
  const place = makePlace({ files: { 'letter.txt': 'private' } });
  const [entry, socket] = [join(place.root, 'tries.mjs'), join(place.root, 'socket')];
  const servers = [await listen(), await listen(socket)];
  const work = JSON.stringify(place.work);
  writeFileSync(
    entry,
    `import { execFileSync } from 'node:child_process';
    import { once } from 'node:events';
    import fs from 'node:fs';
    import { connect } from 'node:net';
    import { Worker } from 'node:worker_threads';
    const reach = (to) => once(connect(to).resume(), 'close');
    const tries = {
      read: () => fs.readFileSync(${work} + '/letter.txt'),
      list: () => fs.readdirSync(${work}),
      write: () => fs.writeFileSync(${work} + '/new.txt', ''),
      tcp: () => reach({ host: '127.0.0.1', port: ${servers[0]?.port} }),
      fetch: () => fetch('http://127.0.0.1:${servers[0]?.port}/'),
      unix: () => reach({ path: ${JSON.stringify(socket)} }),
      program: () => execFileSync('/bin/sh', ['-c', ':']),
      worker: () => new Worker('', { eval: true }),
      code: () => eval('1'),
    };
    const ends = { variables: Object.keys(process.env).filter((name) => !/^(PWD|__CF_.*)$/.test(name)) };
    for (const [name, act] of Object.entries(tries))
      try { await act(); ends[name] = 'allowed'; } catch (error) { ends[name] = error.cause?.code ?? error.code ?? error.name; }
    fs.writeSync(1, JSON.stringify(ends));
    process.exit();`,
  );
  async function tried(sealed: Sealed) {
    const ends = JSON.parse(await text(sealed.output).finally(() => sealed.kill()));
    const connections = servers.map((server) => server.connections);
    return { ...ends, connections, wrote: existsSync(join(place.work, 'new.txt')) };
  }
  return { place, entry, tried };
}

test('with no wall, every try succeeds', async () => {
  const { entry, tried } = await prepare();
  const { variables, connections, wrote, ...ends } = await tried(new Sealed([process.execPath, entry]));
  expect(new Set(Object.values(ends))).toEqual(new Set(['allowed']));
  expect({ variables, connections, wrote }).toEqual({ variables: [], connections: [2, 1], wrote: true });
});

test('the permission model alone refuses files, the network and programs', async () => {
  const { entry, tried } = await prepare();
  const refused = ['read', 'list', 'write', 'tcp', 'fetch', 'unix', 'program', 'worker'];
  expect(await tried(new Sealed(sealedCommand(entry)))).toEqual({
    ...Object.fromEntries(refused.map((name) => [name, 'ERR_ACCESS_DENIED'])),
    ...{ code: 'EvalError', variables: [], connections: [0, 0], wrote: false },
  });
});

describe(...needs('the second wall', ['bwrap'], 'sudo apt install bubblewrap'), () => {
  test('alone refuses files, the network and programs', async () => {
    const { place, entry, tried } = await prepare();
    const { wall } = findWall(place, entry);
    expect(await tried(new Sealed([process.execPath, wall?.entry ?? ''], wall))).toMatchObject({
      ...{ read: 'ENOENT', list: 'ENOENT', write: 'ENOENT', unix: 'ENOENT', program: 'ENOENT' },
      ...{ tcp: 'ECONNREFUSED', fetch: 'ECONNREFUSED', variables: [], connections: [0, 0], wrote: false },
    });
  });

  test("is around a real run's process, with the permission model inside it", async () => {
    const place = makePlace({ env: { MY_KEY: 'sk-test-key' } });
    const whelk = place.startScript('note("up"); while (true) {}');
    await whelk.event((event) => JSON.stringify(event).includes('"up"'));
    const [outer, inner] = descendantsOf(whelk.child.pid);
    expect(outer?.command).toMatch(/bwrap --unshare-all/);
    expect(inner?.command).toContain(`${process.execPath} --permission`);
    expect(readFileSync(`/proc/${inner?.pid}/environ`, 'utf8')).toMatch(/^(PWD=\/\0)?$/);
  });
});
