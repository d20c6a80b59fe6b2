import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

/** Files up to this size are handled in one blocking call, which is much the quickest way. */
export const SMALL_BYTES = 1024 * 1024;

/** For a long loop of blocking calls: await what it returns on each round, and Stop still gets its turn. */
export function pacer(): () => Promise<void> | undefined {
  let since = performance.now();
  return () => {
    if (performance.now() - since < SLICE_MS) return undefined;
    return setImmediate().then(() => {
      since = performance.now();
    });
  };
}
