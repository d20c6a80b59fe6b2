import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, linkSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/store/package.ts';
import { listen } from '../sandbox/sealed.ts';
import { makePlace } from '../support/place.ts';
import { treeOf } from '../support/tree.ts';
import { FULL, ORDINARY, runCommands, withSandbox } from './commands.ts';

describe(...withSandbox('a command'), () => {
  test.each([
    ['this user', {}],
    ['an ordinary user', ORDINARY],
  ])('of %s reaches no network, key, home or file outside the work folder', async (_, options) => {
    const place = makePlace({ files: { 'a.txt': 'mine' }, settings: {}, env: { MY_API_KEY: 'sk-hidden' } });
    const outside = join(place.root, 'outside');
    for (const folder of [outside, join(place.user, '.ssh')]) mkdirSync(folder);
    for (const path of [join(outside, 'letter'), join(place.user, '.ssh/id')]) writeFileSync(path, 'sk-hidden');
    writeFileSync(join(outside, 'shared'), 'shared');
    symlinkSync(outside, join(place.work, 'link'));
    linkSync(join(outside, 'shared'), join(place.work, 'hard'));
    const [tcp, unix] = [await listen(), await listen(join(place.work, 'socket'))];
    const before = treeOf(outside);

    const { answers } = await runCommands(
      place,
      {
        own: 'cat a.txt',
        variables: 'env; cat /proc/[0-9]*/environ | tr "\\0" "\\n" | grep -a sk-hidden',
        node: `node -p '"runs"'`,
        kernel: 'test -w /proc/sys/vm/swappiness',
        tcp: `echo > /dev/tcp/127.0.0.1/${tcp.port}`,
        unix: `node -e 'require("net").connect("socket").resume()'`,
        key: `cat ${place.user}/.ssh/id`,
        home: `cat ${place.home}/config.json`,
        read: `cat ${outside}/letter`,
        readLink: 'cat link/letter',
        write: `echo x > ${outside}/letter`,
        writeLink: 'echo x > link/new',
        writeHardLink: 'echo x >> hard',
        moveOut: 'mv a.txt ..',
      },
      options,
    );
    const { own, variables, node, kernel, ...refused } = answers;
    expect([own.stdout, node.stdout]).toEqual(['mine', 'runs\n']);
    expect(variables.stdout).toMatch(/^LANG=C.UTF-8$/m);
    expect(JSON.stringify(answers)).not.toMatch(/sk-hidden|WHELK_/);
    // Root that only looks like an ordinary user is still root to the kernel.
    if (!('through' in options)) expect(kernel.exitCode).toBe(1);
    for (const [name, answer] of Object.entries(refused))
      expect(answer, name).toMatchObject({ stdout: '', exitCode: 1 });
    expect([tcp.connections, unix.connections]).toEqual([0, 0]);
    expect(treeOf(outside)).toEqual(before);
    expect(place.read('a.txt')).toBe('mine');
  });

  test('finds keys and the home hidden, even inside the work folder', async () => {
    const place = makePlace({ files: { 'keys/id': 'sk-hidden', 'token.json': 'sk-hidden' } });
    const env = {
      WHELK_HOME: join(place.work, 'state'),
      GNUPGHOME: join(place.work, 'keys'),
      KUBECONFIG: join(place.work, 'token.json'),
    };
    const { answers } = await runCommands(
      place,
      { read: 'find . -mindepth 2; grep -rs sk-hidden .', change: 'rm -rf k* s* t*; find . -mindepth 2; cat ./*.json' },
      { env },
    );
    expect([answers.read.stdout, answers.change.stdout]).toEqual(['', '']);
    expect([place.read('keys/id'), place.read('token.json')]).toEqual(['sk-hidden', 'sk-hidden']);
  });

  test('cannot change or plant what runs by itself later', async () => {
    const place = makePlace({ files: { '.git/hooks/pre-commit': 'a', '.git/config': 'b', 'app/.envrc': 'c' } });
    const before = treeOf(place.work);
    // The gate refuses a command that names these outright, so the shell puts the names together.
    const { answers } = await runCommands(place, {
      hook: 'p=hooks; echo x > .git/$p/pre-commit',
      settings: 'p=config; rm .git/$p',
      folder: 'mv app other',
      plant: 'p=bash; echo x > .${p}rc',
    });
    for (const [name, answer] of Object.entries(answers)) expect(answer.exitCode, name).toBe(1);
    expect(answers.plant.stderr).toContain('taken back: .bashrc');
    expect(treeOf(place.work)).toEqual(before);
  });

  test('is kept from a protected file that appears between two commands', async () => {
    const place = makePlace({ files: { 'app/notes': '' } });
    const whelk = place.startScript(
      `await tools.Bash({ command: 'touch first' });
      return tools.Bash({ command: 'for file in app/.e*; do echo x > $file; done' })`,
      [],
      { answer: ({ step }) => (step === 2 && place.write('app/.envrc', 'mine')) || 'allow' },
    );
    expect((await whelk.ended).value.stderr).toContain('Read-only file system');
    expect(place.read('app/.envrc')).toBe('mine');
  });

  test('in a rehearsal runs if it only reads, and otherwise gets a stand-in', async () => {
    const place = makePlace({ files: { 'list.txt': 'old.txt', 'old.txt': 'old' } });
    const script = `const { stdout } = await tools.Bash({ command: 'cat list.txt' });
      await tools.Bash({ command: 'mv ' + stdout + ' new.txt' });`;
    const declined = await place.run(script, ['--rehearse', ...FULL], { answer: () => 'deny' });
    expect(declined.questions).toMatchObject([{ rule: 'plan', uncertainFrom: 2 }]);
    expect(declined.questions[0].rows.at(-1)).toMatchObject({ step: 2, input: { command: 'mv old.txt new.txt' } });
    expect(existsSync(join(place.work, 'new.txt'))).toBe(false);

    const approved = await place.run(script, ['--rehearse'], { answer: () => 'allow' });
    expect(approved.questions.map(({ rule }) => rule)).toEqual(['plan']);
    expect(place.read('new.txt')).toBe('old');
  });

  test('in a rehearsal cannot see what the script wrote, and the plan says so', async () => {
    const script = `await tools.Bash({ command: 'ls' });
      await tools.Write({ file_path: 'a', content: '1' });
      JSON.parse((await tools.Bash({ command: 'cat a' })).stdout);`;
    const { questions, status } = await makePlace().run(script, ['--rehearse'], { answer: () => 'allow' });
    expect({ questions, status }).toMatchObject({ questions: [{ rule: 'plan', uncertainFrom: 3 }], status: 0 });
  });

  test("cannot change Whelk's own program, in a work folder that holds it", async () => {
    const place = makePlace();
    const copy = join(place.work, 'whelk');
    for (const part of ['dist', 'package.json'])
      cpSync(join(PACKAGE_ROOT, part), join(copy, part), { recursive: true });
    symlinkSync(join(PACKAGE_ROOT, 'node_modules'), join(copy, 'node_modules'));
    const before = treeOf(copy);
    const input = `return tools.Bash({ command: 'cd whelk; for f in dist/c*.js p*; do echo >> $f; done; touch ../made' })`;
    execFileSync(process.execPath, [join(copy, 'dist/main.js'), 'run', '-', ...FULL], {
      ...{ input, cwd: place.work, env: place.env, stdio: 'pipe' },
    });
    expect([treeOf(copy), place.read('made')]).toEqual([before, '']);
  });

  test('that is taken only to read sees the folder read-only', async () => {
    const place = makePlace();
    const { answers } = await runCommands(place, { reads: 'test -w .', mayWrite: 'test -w . && touch a' });
    expect([answers.reads.exitCode, answers.mayWrite.exitCode]).toEqual([1, 0]);
  });

  test('is offered, and whelk doctor says which walls are up', async () => {
    const { stdout } = await makePlace().whelk(['doctor']);
    expect(stdout).toMatch(/Second wall: Scripts also run inside bubblewrap.*Commands: Bash runs inside bubblewrap/s);
  });
});

describe.skipIf(process.platform !== 'linux')('where the sandbox cannot start', () => {
  const REFUSAL = 'bwrap: No permissions to create new namespace';

  function placeWith(program: string | undefined) {
    const place = makePlace();
    const bin = join(place.root, 'bin');
    mkdirSync(bin);
    if (program) writeFileSync(join(bin, 'bwrap'), `#!/bin/sh\n${program}\n`, { mode: 0o755 });
    return { place, bin, env: { PATH: program ? `${bin}:${process.env.PATH}` : bin } };
  }

  test.each([
    ['is not installed', undefined, /bubblewrap \(bwrap\) is not installed.*sudo apt install bubblewrap/s],
    ['may make no namespace', `echo '${REFUSAL}' >&2; exit 1`, new RegExp(`${REFUSAL}.*user namespaces`, 's')],
  ])('as bubblewrap %s, Bash is not offered, whelk doctor says why, and scripts run', async (_, program, why) => {
    const { place, env } = placeWith(program);
    const doctor = (await place.whelk(['doctor'], { env })).stdout;
    expect(doctor).toContain('Scripts run behind one wall only.');
    expect(doctor.split('Bash is not offered.')[1]).toMatch(why);
    const tools = (await place.whelk(['tools', '--dts'], { env })).stdout;
    expect([/\bRead\(/.test(tools), /\bBash\(/.test(tools)]).toEqual([true, false]);
    expect((await runCommands(place, { touch: 'touch made' }, { env })).answers.touch).toMatch(why);
    expect(existsSync(join(place.work, 'made'))).toBe(false);
  });

  describe(...withSandbox('after it has worked'), () => {
    test('the command fails, and is not tried without one', async () => {
      const { place, bin, env } = placeWith(
        `[ -e "\${0%/*}/off" ] && echo '${REFUSAL}' >&2 && exit 1; PATH='${process.env.PATH}' exec bwrap "$@"`,
      );
      await runCommands(place, { write: 'echo 1 > made' }, { env });
      writeFileSync(join(bin, 'off'), '');
      const { answers } = await runCommands(place, { write: 'echo 2 > made' }, { env });
      expect(answers.write).toContain(`its sandbox did not start: ${REFUSAL}`);
      expect(readFileSync(join(place.work, 'made'), 'utf8')).toBe('1\n');
    });
  });
});
