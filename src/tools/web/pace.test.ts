import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { restAsked } from './client.ts';
import { AT_ONCE, BURST, createPace, STEADY_GAP_MS } from './pace.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** When each of `count` requests, asked for together, starts. */
async function starts(count: number, steady: boolean, takesMs = 0, pace = createPace()) {
  const [began, times] = [performance.now(), [] as number[]];
  const work = async () => {
    times.push(performance.now() - began);
    if (takesMs) await new Promise((resolve) => setTimeout(resolve, takesMs));
  };
  for (let at = 0; at < count; at++) void pace.turn(steady, new AbortController().signal, work);
  await vi.runAllTimersAsync();
  return times;
}

test('a host gets a burst, and then a steady rate', async () => {
  expect(await starts(BURST + 2, true)).toEqual([...Array(BURST).fill(0), STEADY_GAP_MS, 2 * STEADY_GAP_MS]);
});

test('a listed host is not slowed, but gets only a few requests at once', async () => {
  expect(await starts(BURST * 2, false)).toEqual(Array(BURST * 2).fill(0));
  expect(await starts(AT_ONCE + 1, false, 100)).toEqual([...Array(AT_ONCE).fill(0), 100]);
});

test('a rest holds every request to the host, and Stop ends the wait', async () => {
  const [pace, stop] = [createPace(), new AbortController()];
  pace.rest(5000);
  const stopped = pace.turn(true, stop.signal, async () => 'ran');
  stop.abort(new Error('Stopped'));
  await expect(stopped).rejects.toThrow('Stopped');
  expect(await starts(2, false, 0, pace)).toEqual([5000, 5000]);
  expect(pace.isIdle()).toBe(true);
});

test("Retry-After is seconds, or a date by the server's clock", () => {
  const date = 'Wed, 21 Oct 2015 07:28:00 GMT';
  const rests = ['2', 'Wed, 21 Oct 2015 07:28:30 GMT', 'soon'].map((value) =>
    restAsked({ 'retry-after': value, date }),
  );
  expect(rests).toEqual([2000, 30_000, undefined]);
});
