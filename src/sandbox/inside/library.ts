import { MAX_MESSAGE_CHARS } from '../limits.ts';
import { bindDate, bindIntl, bindTemporal, type Clock } from './clock.ts';
import type { Random } from './random.ts';
import type { Timers } from './timers.ts';
import { bounded, clipped, logText, readable } from './values.ts';

interface Sources {
  clock: Clock;
  random: Random;
  timers: Timers;
  /** Sends a frame at once: the script may never yield again. */
  send(frame: string): void;
}

/** Points the built-ins at the run's clock and seed, and returns the globals that Whelk adds or replaces. */
export function installLibrary({ clock, random, timers, send }: Sources): Record<string, unknown> {
  bindDate(clock);
  bindIntl(clock);
  if (typeof Temporal !== 'undefined') bindTemporal(clock, Temporal);
  Math.random = () => random.fraction();

  const message = (value: unknown) => bounded(readable(value).text, MAX_MESSAGE_CHARS);
  const count = (value: unknown) => Math.min(Math.max(Math.round(Number(value)) || 0, 0), Number.MAX_SAFE_INTEGER);
  const clear = (id: unknown) => timers.clear(id);
  const enqueue = queueMicrotask;
  return {
    console: consoleFor((...values) => send(`l${JSON.stringify(clipped(logText(values)))}`)),
    note: (text: unknown) => send(`n${JSON.stringify(message(text))}`),
    progress: (done: unknown, total: unknown, label: unknown) =>
      send(`p${JSON.stringify([count(done), count(total), message(label ?? '')])}`),
    performance: { now: () => clock.elapsed() },
    crypto: { randomUUID: () => random.uuid(), getRandomValues: (view: unknown) => random.fill(view) },
    setTimeout: (callback: unknown, ms: unknown, ...given: unknown[]) => timers.set(false, callback, ms, given),
    setInterval: (callback: unknown, ms: unknown, ...given: unknown[]) => timers.set(true, callback, ms, given),
    setImmediate: (callback: unknown, ...given: unknown[]) => timers.set(false, callback, 0, given),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
    queueMicrotask: (callback: () => void) => enqueue(() => callback()),
  };
}

function consoleFor(log: (...values: unknown[]) => void): object {
  const one = (value: unknown) => log(value);
  const quiet = () => {};
  return {
    log,
    info: log,
    warn: log,
    error: log,
    debug: log,
    trace: log,
    group: log,
    dir: one,
    table: one,
    groupEnd: quiet,
    time: quiet,
    timeEnd: quiet,
    timeLog: quiet,
    count: quiet,
    clear: quiet,
    assert: (holds: unknown, ...values: unknown[]) => (holds ? undefined : log('Assertion failed:', ...values)),
  };
}
