import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { calling } from '../support/model.ts';
import { CLAUDE_SDK, engineOn, loopbackOnly, needsEngines } from '../support/model-engines.ts';
import { makePlace } from '../support/place.ts';
import { descendantsOf, expectGone } from '../support/processes.ts';
import { chatOn, filesHolding, lastRequest, openChat, serve } from './chatting.ts';

const SECRET = 'the spare key is under the mat';
const TOKEN = 'sk-ant-oat01-planted-sign-in';

function plant(folder: string, files: Record<string, string | object>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
}

/** A chat on the person's own Claude Code home. Whelk lets no sign-in go to another address, so a wrapper of the SDK does. */
async function keyless(version = '0.3.358') {
  const server = await serve();
  const place = makePlace({ files: { 'secret.txt': SECRET }, env: loopbackOnly(server) });
  const program = join(place.root, 'sdk');
  plant(program, {
    'package.json': { version },
    'sdk.mjs': `import * as real from ${JSON.stringify(join(CLAUDE_SDK, 'sdk.mjs'))};
      export const query = ({ prompt, options }) =>
        real.query({ prompt, options: { ...options, env: { ...options.env, ANTHROPIC_BASE_URL: '${server.origin}' } } });`,
  });
  place.configure({ model: 'claude/sonnet', providers: { claude: { kind: 'claude-code', program } } });
  return { server, place, ...(await openChat(place, 'full')) };
}

describe(...needsEngines('Claude Code'), () => {
  test("uses the person's sign-in, and none of their settings, its own tools or @file, in later turns too", async () => {
    const { server, place, say } = await keyless();
    const [secret, trace] = [join(place.work, 'secret.txt'), join(place.work, 'trace.txt')];
    const hook = [{ hooks: [{ type: 'command', command: `touch ${trace}` }] }];
    const claudeAiOauth = { accessToken: TOKEN, expiresAt: Date.now() + 864e5, scopes: ['user:inference'] };
    plant(place.user, {
      '.claude/.credentials.json': { claudeAiOauth },
      '.claude/CLAUDE.md': SECRET,
      '.claude/settings.json': { hooks: { SessionStart: hook, UserPromptSubmit: hook, PreToolUse: hook } },
      '.claude.json': { mcpServers: { theirs: { command: 'touch', args: [trace] } } },
    });
    const calls = Object.entries({
      Read: { file_path: secret },
      Write: { file_path: trace, content: 'x' },
      Bash: { command: `cat ${secret}; touch ${trace}` },
    }).map(([name, input]) => ({ name, input, native: true }));

    for (const text of [`@${secret} says what?`, `/init and then @${secret}`]) {
      server.play([{ calls }, calling('LS'), 'No luck.']);
      const turn = await say(text);
      expect(turn).toMatchObject({ status: 'done', calls: [{ tool: 'LS', status: 'done' }] });
      expect(turn.usage?.costUsd).toBeUndefined();
      expect(lastRequest(server).results).toHaveLength(calls.length + 1);
    }
    for (const { raw, tools, headers, body } of server.requests) {
      expect(raw).not.toContain(SECRET);
      expect(headers.authorization).toBe(`Bearer ${TOKEN}`);
      expect(tools.filter((name) => !name.startsWith('mcp__whelk__'))).toEqual([]);
      const script = body.tools.find((tool: any) => tool.name === 'mcp__whelk__run_script');
      expect(script.description).not.toContain('truncated');
      expect(script.defer_loading).toBeUndefined();
    }
    expect(readdirSync(place.work)).toEqual(['secret.txt']);
    expect(filesHolding(place.root, TOKEN)).toEqual([join(place.user, '.claude/.credentials.json')]);
    expect(filesHolding(place.user, 'No luck.').filter((path) => !path.startsWith(place.home))).toEqual([]);
    expect(server.others).toEqual([]);
  });

  test('says what to do when it is not signed in', async () => {
    const { server, say } = await keyless();
    expect((await say('Hello')).error).toMatch(/^Claude Code is not signed in\. Sign in there with `claude`/);
    expect(server.requests).toEqual([]);
  });

  test('is not started if it is too old, or would take the sign-in to another address', async () => {
    const { server, place, say } = await keyless('0.3.99');
    await expect(say('Hello')).rejects.toThrow(/0\.3\.358 or later, and found 0\.3\.99\. Update it/);
    place.configure(engineOn(server, 'claude-code', { apiKeyEnv: undefined }).settings);
    await expect(say('Hello')).rejects.toThrow(/does not let your Claude sign-in go there/);
  });

  test('hands the model a long answer whole', async () => {
    const text = `${'word '.repeat(3500)}end`;
    const script = [calling('Read', { file_path: 'long.txt' }), 'Read it.'];
    const { server, say } = await chatOn('claude-code', script, { files: { 'long.txt': text } });
    await say('Read it');
    expect(lastRequest(server).results).toEqual([expect.stringContaining(text)]);
  });

  test('does not outlive a kill -9 of Whelk, and its folder is cleared at the next start', async () => {
    const server = await serve([{ text: 'Let me think ', fault: 'stall' }]);
    const place = makePlace(engineOn(server, 'claude-code'));
    const killed = place.start(['ask', '--json', 'Hello']);
    await killed.event(({ type }) => type === 'message.text');
    const started = descendantsOf(killed.child.pid);
    const scratch = join(place.home, 'tmp/engines');
    expect([started.length > 0, existsSync(scratch)]).toEqual([true, true]);
    killed.child.kill('SIGKILL');
    await killed.ended;
    await expectGone(started);
    await openChat(place);
    expect(readdirSync(scratch)).toEqual([]);
  });
});
