/** Counts a run's work time, and stands still while any question waits. */
export interface WorkClock {
  pause(): void;
  resume(): void;
  /** Gives back the whole allowance. */
  renew(): void;
  stop(): void;
}

export function startWorkClock(allowanceMs: number, onSpent: () => void): WorkClock {
  let leftMs = allowanceMs;
  let since = 0;
  let pauses = 0;
  let timer: NodeJS.Timeout | undefined;

  function run(): void {
    since = performance.now();
    timer = setTimeout(check, leftMs);
  }

  // A renewal only moves `since`, so that one for every replayed call costs no timer.
  function check(): void {
    leftMs -= performance.now() - since;
    if (leftMs < 1) onSpent();
    if (pauses === 0 && leftMs >= 1) run();
  }

  function pause(): void {
    if (pauses++ > 0) return;
    clearTimeout(timer);
    leftMs -= performance.now() - since;
  }

  run();
  return {
    pause,
    stop: pause,
    resume() {
      if (--pauses === 0) run();
    },
    renew() {
      leftMs = allowanceMs;
      since = performance.now();
    },
  };
}
