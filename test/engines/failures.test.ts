import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { MAX_RETRY_WAIT_MS } from '../../src/models/failure.ts';
import { calling, type ModelReply, type ModelRequest } from '../support/model.ts';
import { ENGINE_KINDS, needsEngines, PLANTED_KEY } from '../support/model-engines.ts';
import { chatOn, filesHolding, ownProcesses } from './chatting.ts';

const COUNT = calling('Edit', { file_path: 'count.txt', old_string: '.', new_string: 'x.' });
const COUNTING = { files: { 'count.txt': '.' }, mode: 'edits' as const };
const limited = (seconds: string) => ({ status: 429, headers: { 'retry-after': seconds }, text: PLANTED_KEY });

describe(...needsEngines("a fault of the model's server"), () => {
  describe.each(ENGINE_KINDS)('%s', (kind) => {
    test('a reset and a 429 are tried again with no call made twice, a 401 is not, and the key shows nowhere', async () => {
      const times: number[] = [];
      // As a model would, it asks for the call until it has seen its result.
      function model({ results }: ModelRequest, index: number): ModelReply {
        if (results.length === 0) return { text: 'One moment. ', ...COUNT, fault: index === 0 ? 'reset' : undefined };
        return times.push(performance.now()) === 1 ? limited('1') : 'Counted.';
      }
      const { server, place, say } = await chatOn(kind, model, COUNTING);
      const turn = await say('Count');
      expect(turn).toMatchObject({ status: 'done', reply: expect.stringMatching(/Counted\.$/) });
      expect(turn.notices.at(-1)).toMatch(/is at its rate limit\. Trying again/);
      expect(times[1]! - times[0]!).toBeGreaterThan(950);
      expect(place.read('count.txt')).toBe('x.');

      server.play(() => ({ status: 401, text: `Incorrect API key provided: ${PLANTED_KEY}` }));
      const refused = await say('Again');
      expect(refused).toMatchObject({ status: 'failed', error: expect.stringMatching(/refused the key.*MOCK_KEY/) });
      expect(filesHolding(place.root, PLANTED_KEY)).toEqual([]);
    });

    test('the bound on steps, a hang and a limit that lasts each end the turn with what to do', async () => {
      const options = { ...COUNTING, settings: { turnSteps: 2 } };
      const { server, place, settings, say } = await chatOn(kind, () => COUNT, options);
      expect(await say('Count for ever')).toMatchObject({ status: 'failed', bound: 'steps', steps: 2 });
      expect(place.read('count.txt')).toBe('xx.');

      server.play([{ fault: 'hang' }]);
      place.configure({ ...settings, providers: { [kind]: { ...settings.providers[kind], timeoutSeconds: 0.3 } } });
      expect((await say('Hello')).error).toMatch(/sent nothing for 0\.3 s\. Try again, or raise its "timeoutSeconds"/);

      server.play(() => limited('3600'));
      place.configure(settings);
      // Codex does not say how long it will wait, so the clock is put forward once it has begun to.
      if (kind === 'codex') vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
      onTestFinished(() => void vi.useRealTimers());
      const hear = ({ type }: any) => type === 'chat.notice' && setImmediate(vi.advanceTimersByTime, MAX_RETRY_WAIT_MS);
      expect((await say('Hello', { hear })).error).toMatch(/is at its rate limit\. Try again/);
      expect(ownProcesses()).toEqual([]);
      expect(filesHolding(place.root, PLANTED_KEY)).toEqual([]);
    });
  });
});
