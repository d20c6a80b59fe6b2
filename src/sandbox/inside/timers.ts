const { setTimeout, setInterval, clearTimeout } = globalThis;

/** The script's timers. It gets numbers for them, because Node's own timer objects lead to Node's insides. */
export class Timers {
  readonly #pending = new Map<number, { timer: NodeJS.Timeout; ms: number; repeats: boolean }>();
  readonly #afterFiring: () => void;
  #lastId = 0;

  constructor(afterFiring: () => void) {
    this.#afterFiring = afterFiring;
  }

  get isEmpty(): boolean {
    return this.#pending.size === 0;
  }

  /** Whether a timer that fires once, and was set for at most `ms`, is still waiting. */
  hasTimeoutWithin(ms: number): boolean {
    return this.#pending.values().some((pending) => !pending.repeats && pending.ms <= ms);
  }

  set(repeats: boolean, callback: unknown, delay: unknown, given: unknown[]): number {
    if (typeof callback !== 'function') throw new TypeError('A timer needs a function to call.');
    const id = ++this.#lastId;
    const ms = Math.min(Math.max(Number(delay) || 0, 0), 2 ** 31 - 1);
    const fire = () => {
      if (!repeats) this.#pending.delete(id);
      this.#afterFiring();
      callback(...given);
    };
    this.#pending.set(id, { timer: (repeats ? setInterval : setTimeout)(fire, ms), ms, repeats });
    return id;
  }

  clear(id: unknown): void {
    clearTimeout(this.#pending.get(Number(id))?.timer);
    this.#pending.delete(Number(id));
  }
}
