import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { makePlace } from '../support/place.ts';

const BIN = join(import.meta.dirname, '../../bin');

/** Stands where the built program would, and reports how it was started. */
const MAIN = `
  const args = process.argv.slice(2);
  if (args[0] === 'wait') {
    setInterval(() => {}, 1000);
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
  } else process.exitCode = 4;
  console.log(JSON.stringify({ version: process.versions.node, args, pid: process.pid, left: process.env.WHELK_LAUNCHER }));`;

const asNode20 = (execve: boolean) =>
  `data:text/javascript,Object.defineProperty(process.versions,'node',{value:'20.0.0'});${execve ? '' : 'process.execve=undefined'}`;

/** A copy of the launcher on a computer whose PATH is one empty folder, started by a Node that calls itself 20. */
function makeComputer() {
  const { root, user, work } = makePlace();
  const [app, path] = [join(root, 'app'), join(root, 'path')];
  function put(file: string, content: string) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode: 0o755 });
  }
  cpSync(BIN, join(app, 'bin'), { recursive: true });
  put(join(app, 'package.json'), '{ "type": "module" }');
  put(join(app, 'dist/main.js'), MAIN);
  mkdirSync(path);
  const env = { PATH: path, HOME: user, XDG_CACHE_HOME: join(user, 'cache'), N_PREFIX: root, HOMEBREW_CELLAR: root };

  function start(args: string[], more = {}, execve = false) {
    const argv = ['--import', asNode20(execve), join(app, 'bin/whelk.js'), ...args];
    return spawn(process.execPath, argv, { cwd: work, env: { ...env, ...more } });
  }
  return {
    ...{ app, path, user, work, start, cache: join(user, 'cache/whelk') },
    async launch(...given: Parameters<typeof start>) {
      const child = start(...given);
      const [stdout, stderr, [status]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'close'),
      ]);
      return { status, stderr, pid: child.pid, main: stdout && JSON.parse(stdout) };
    },
    node26(file: string) {
      mkdirSync(dirname(file), { recursive: true });
      symlinkSync(process.execPath, file);
    },
    /** A shell script on the PATH, which notes each start in the file `<name>.log` of the home folder. */
    program: (name: string, script: string) =>
      put(join(path, name), `#!/bin/sh\nPATH=/usr/bin:/bin\necho "$@" >>"$HOME/${name}.log"\n${script}\n`),
    startsOf: (name: string) =>
      readFileSync(join(user, `${name}.log`), 'utf8')
        .trim()
        .split('\n'),
  };
}

const RAN = { status: 4, main: { version: process.versions.node } };
const CONDA = `echo chatter; mkdir -p "$5/bin" "$MAMBA_ROOT_PREFIX/pkgs"; ln -s '${process.execPath}' "$5/bin/node"`;

test("it uses the person's own Node 26 in silence, and passes on arguments and the exit status", async () => {
  const computer = makeComputer();
  computer.node26(join(computer.path, 'node'));
  const args = ['run', 'a b', '--version', ''];
  expect(await computer.launch(args)).toMatchObject({ status: 4, stderr: '', main: { ...RAN.main, args } });
  // Where Node can, it gives its process to the newer one. The first start noted that, so the PATH is not needed again.
  const again = await computer.launch([], { PATH: '/nowhere' }, true);
  expect(again.main).toEqual({ ...RAN.main, args: [], pid: again.pid });
});

test("it finds a version manager's Node 26 past an older one and a note that is out of date", async () => {
  const computer = makeComputer();
  computer.program('node', 'printf "22.1.0\\n$0\\n"');
  computer.node26(join(computer.user, '.nvm/versions/node/v26.1.0/bin/node'));
  mkdirSync(join(computer.app, '.cache'));
  writeFileSync(
    join(computer.app, '.cache/node.json'),
    JSON.stringify({ path: join(computer.path, 'node'), stamp: '' }),
  );
  expect(await computer.launch([])).toMatchObject(RAN);
});

test('WHELK_NODE is obeyed, or refused with the cause', async () => {
  const computer = makeComputer();
  expect(await computer.launch([], { WHELK_NODE: process.execPath })).toMatchObject(RAN);
  expect(await computer.launch([], { WHELK_NODE: 'missing' })).toMatchObject({
    status: 1,
    stderr: 'WHELK_NODE names missing, which is not Node 26 or newer. Correct or unset it.\n',
  });
});

test('with no Node 26 and no way to fetch one, it says what to install, and runs none from the work folder', async () => {
  const computer = makeComputer();
  computer.node26(join(computer.work, 'node'));
  const { status, stderr } = await computer.launch([], { PATH: `.::${computer.path}` });
  expect(status).toBe(1);
  expect(stderr).toMatch(
    /Whelk needs Node 26 or newer. This is Node 20.0.0.*\nInstall it from https:\/\/nodejs.org.*\n$/,
  );
  expect(readdirSync(computer.cache)).toEqual([]);
});

test('three starts at once fetch from conda-forge once, past the remains of one that was killed', async () => {
  const computer = makeComputer();
  computer.program('micromamba', 'mkdir -p "$5/half"; kill -9 $PPID');
  expect((await computer.launch([])).status).toBeNull();
  computer.program('micromamba', CONDA);

  const ended = await Promise.all([1, 2, 3].map(() => computer.launch([])));

  expect(ended).toMatchObject([RAN, RAN, RAN]);
  expect(ended.filter(({ stderr }) => /Fetching Node 26\S+ from conda-forge/.test(stderr))).toHaveLength(1);
  expect(computer.startsOf('micromamba')).toEqual(
    Array(2).fill(expect.stringMatching(/--channel conda-forge nodejs=26\./)),
  );
  expect(readdirSync(computer.cache)).toEqual([expect.stringMatching(/^node-26[\d.]+$/)]);
});

test('when conda fails it turns to npm, and does not unpack an archive with the wrong hash', async () => {
  const computer = makeComputer();
  computer.program('conda', 'exit 1');
  computer.program('npm', 'echo other >"$(echo "$2" | tr @ -).tgz"');
  computer.program('tar', '');
  const { status, stderr } = await computer.launch([]);
  expect(status).toBe(1);
  expect(stderr).toMatch(/conda-forge.*npm package.*does not have the hash that Whelk expects.*Install it from/s);
  expect(computer.startsOf('npm')).toEqual([expect.stringMatching(/^pack node-\S+@26\S+ --ignore-scripts/)]);
  expect(existsSync(join(computer.user, 'tar.log'))).toBe(false);
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 130],
  ['SIGKILL', null],
] as const)('%s to the launcher reaches Whelk', async (signal, status) => {
  const child = makeComputer().start(['wait'], { WHELK_NODE: process.execPath });
  await once(child.stdout, 'data');
  child.kill(signal);
  // Whelk holds the same pipes, so they close only once it has ended too.
  expect((await once(child, 'close'))[0]).toBe(status);
});

test('a checkout that is not built says how to build it', async () => {
  const computer = makeComputer();
  rmSync(join(computer.app, 'dist'), { recursive: true });
  const { status, stderr } = await computer.launch([], { WHELK_NODE: process.execPath });
  expect([status, stderr]).toEqual([1, 'Whelk is not built yet. Run `npm run build` in its folder.\n']);
});

test('the launcher has no syntax that Node 12 lacks', () => {
  for (const name of readdirSync(BIN)) {
    const source = readFileSync(join(BIN, name), 'utf8');
    expect(transformSync(source, { target: 'node12.20' }).code, name).toBe(transformSync(source).code);
  }
});
