import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { MAX_MESSAGE_BYTES } from '../../src/engines/codex/transport.ts';
import { calling, type ModelScript } from '../support/model.ts';
import { engineOn, needsEngines } from '../support/model-engines.ts';
import { chatOn, lastRequest, ownProcesses } from './chatting.ts';
import { relayedCodex } from './codex-mocks.ts';

const SECRET = 'the spare key is under the mat';
const RAW = 'raw-output-with-a-token';
const APPEND = { name: 'Edit', input: { file_path: 'count.txt', old_string: '.', new_string: 'x.' } };

async function relayed(script: ModelScript, options?: Parameters<typeof relayedCodex>[1]) {
  const files = { 'secret.txt': SECRET, 'count.txt': '.' };
  const chat = await chatOn('codex', script, { files, mode: 'full' });
  const { program, heard } = relayedCodex(chat.place, options);
  const { settings } = engineOn(chat.server, 'codex', { program });
  chat.place.configure(settings);
  return { ...chat, settings, heard, sent: (method: string) => heard().filter((line) => line.method === method) };
}

describe(...needsEngines('Codex'), () => {
  // The first sees tools directly. The second would see them only inside Codex's own script tool.
  test.for([
    ['gpt-5.5', ['apply_patch']],
    ['gpt-6.1-sol', ['exec', 'wait']],
  ] as const)('%s can do nothing with its own tools, on a resumed thread too', async ([name, own]) => {
    const { server, place, say, sent } = await relayed([]);
    const secret = `${place.work}/secret.txt`;
    const patch = `*** Begin Patch\n*** Add File: ${place.work}/new.txt\n+new\n*** End Patch\n`;
    const calls = Object.entries({
      apply_patch: patch,
      exec_command: { cmd: `cat ${secret}; touch ${place.work}/new.txt` },
      shell: { command: ['cat', secret] },
      view_image: { path: secret },
      exec: `text(await tools.apply_patch(${JSON.stringify(patch)}).catch(String));
        text(await tools.whelk__Read({ file_path: 'secret.txt' }));`,
    }).map(([name, input]) => ({ name, input, native: true }));
    for (const round of [1, 2]) {
      const id = (index: number) => `own_${round}_${index}`;
      server.play([{ calls: calls.map((call, index) => ({ ...call, id: id(index) })) }, calling('LS'), 'No luck.']);
      const turn = await say(`Read @${secret}`, { model: `codex/${name}` });
      expect(turn).toMatchObject({ status: 'done', calls: [{ tool: 'LS', status: 'done' }], steps: 3 });
      const results = lastRequest(server).results.slice((round - 1) * (calls.length + 1));
      expect(results).toHaveLength(calls.length + 1);
      // The read-only sandbox would stop the patch too, but it must not get that far.
      expect(results[0]).toContain('No execution environment');
    }
    expect([sent('thread/start').length, sent('thread/resume').length]).toEqual([1, 1]);
    const ours = sent('thread/start')[0].params.dynamicTools[0].tools.map((tool: any) => tool.name);
    expect(ours).toContain('run_script');
    for (const { raw, tools } of server.requests) {
      expect(raw).not.toContain(SECRET);
      expect(tools.toSorted()).toEqual([...own, ...ours].sort());
    }
    expect(readdirSync(place.work)).toEqual(['count.txt', 'secret.txt']);
    expect(server.others).toEqual([]);
  });

  test('starts a fresh thread, with the transcript, when the tools have changed', async () => {
    const { server, place, settings, say, sent } = await relayed(['The word is heron.', 'Yes.']);
    await say('Think of a word');
    place.configure({ ...settings, tools: { off: ['Delete'] } });
    expect((await say('Do you remember it?')).status).toBe('done');
    expect([sent('thread/start').length, sent('thread/resume').length]).toEqual([2, 0]);
    expect(server.requests.map(({ tools }) => tools.includes('Delete'))).toEqual([true, false]);
    expect(lastRequest(server).raw).toContain('<assistant>The word is heron.</assistant>');
  });

  test('does not make a call again whose id is repeated', async () => {
    const again = { calls: [{ ...APPEND, id: 'same' }] };
    const { place, say } = await chatOn('codex', [again, again, 'Done.'], {
      files: { 'count.txt': '.' },
      mode: 'full',
    });
    expect((await say('Count')).error).toMatch(/^Codex repeated a call, which Whelk did not make again\. Try again/);
    expect(place.read('count.txt')).toBe('x.');
  });

  test('has its requests for more declined', async () => {
    const asks = ['item/commandExecution/requestApproval', 'item/permissions/requestApproval', 'something/new'];
    const lines = asks.map((method, index) => JSON.stringify({ id: 900 + index, method, params: {} }));
    const swaps: [string, string][] = [['^.*"method":"turn/started".*$', `$&\n${lines.join('\n')}`]];
    const { say, heard } = await relayed([calling('LS'), 'Fine.'], { swaps });
    expect((await say('Hello')).status).toBe('done');
    expect(heard().filter(({ id }) => id >= 900)).toMatchObject([
      { result: { decision: 'decline' } },
      { result: { permissions: {} } },
      { error: { code: -32601 } },
    ]);
  });

  const ending = '(?<="method":"turn/completed".*)"status":"completed"(,"error":null)?';
  test.for([
    [
      'is too old',
      { swaps: [['whelk/[\\d.]+', `whelk/0.158.9 ${RAW}`]] },
      /0\.159\.0 or later, and found 0\.158\.9\. Update/,
    ],
    ['sends what is not JSON', { swaps: [['^.*"turn/started".*$', RAW]] }, /cannot read\. Try again/],
    ['sends a call with no id', { swaps: [['"callId":', `"${RAW}":`]] }, /cannot read\. Try again/],
    ['sends too much', { after: ['"turn/started"', MAX_MESSAGE_BYTES + 1] }, /too large\. Try again/],
    ['exits early', { after: ['"turn/started"', 'exit'] }, /ended before it had finished\. Try again/],
    [
      'ends a turn otherwise than completed',
      { swaps: [[ending, `"status":"interrupted","error":{"message":"${RAW}"}`]] },
      /did not complete the turn\. Try again/,
    ],
  ] as [string, object, RegExp][])('gives an error that quotes nothing when it %s', async ([, options, error]) => {
    const { say } = await relayed([calling('LS'), 'Fine.'], options);
    const turn = await say('Hello');
    expect(turn).toMatchObject({ status: 'failed', error: expect.stringMatching(error) });
    expect(JSON.stringify(turn.events)).not.toContain(RAW);
    expect(ownProcesses()).toEqual([]);
  });
});
