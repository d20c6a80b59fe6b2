import type { ClockReading } from '../sandbox.ts';

/** After this many different readings the clock's step doubles, so that a busy loop leaves a short record. */
const READINGS_PER_DOUBLING = 4_000;

/** Every reading of the time comes from here: first those that an earlier run took, then live ones, which are recorded. */
export class Clock {
  readonly #live = Date.now;
  #replay: ClockReading[] = [];
  #fresh: ClockReading[] = [];
  #distinct = 0;
  #latest = 0;
  #first: number | undefined;

  replay(readings: readonly ClockReading[]): void {
    this.#replay = readings.filter(([, times]) => times > 0).reverse();
  }

  now(): number {
    const ms = this.#replayed() ?? this.#record();
    this.#first ??= ms;
    return ms;
  }

  /** The ms since the script first read the time. */
  elapsed(): number {
    return this.now() - (this.#first ?? 0);
  }

  /** The live readings since this was last called. */
  takeFresh(): ClockReading[] | undefined {
    return this.#fresh.length > 0 ? this.#fresh.splice(0) : undefined;
  }

  #replayed(): number | undefined {
    const reading = this.#replay.at(-1);
    if (reading && --reading[1] === 0) this.#replay.pop();
    return reading?.[0];
  }

  #record(): number {
    const ms = this.#live();
    if (Math.abs(ms - this.#latest) >= 2 ** Math.floor(this.#distinct / READINGS_PER_DOUBLING)) {
      this.#latest = ms;
      this.#distinct++;
    }
    const last = this.#fresh.at(-1);
    if (last?.[0] === this.#latest) last[1]++;
    else this.#fresh.push([this.#latest, 1]);
    return this.#latest;
  }
}

/** Makes `Date` read `clock`. */
export function bindDate(clock: Clock): void {
  const Native = Date;
  const Bound = new Proxy(Native, {
    apply: () => new Native(clock.now()).toString(),
    construct: (_, given, target) =>
      Reflect.construct(Native, given.length > 0 ? given : [clock.now()], target === Bound ? Native : target),
  }) as DateConstructor;
  Native.now = () => clock.now();
  Native.prototype.constructor = Bound;
  globalThis.Date = Bound;
}

/** A formatter that is given no date formats the present. */
export function bindIntl(clock: Clock): void {
  const { prototype } = Intl.DateTimeFormat;
  const { formatToParts } = prototype;
  const formatOf = Object.getOwnPropertyDescriptor(prototype, 'format')?.get as () => (date: unknown) => string;
  Object.defineProperty(prototype, 'format', {
    get(this: Intl.DateTimeFormat) {
      const format = formatOf.call(this);
      return (date: unknown = clock.now()) => format(date);
    },
  });
  prototype.formatToParts = function (date = clock.now()) {
    return formatToParts.call(this, date);
  };
}

export function bindTemporal(clock: Clock, temporal: typeof Temporal): void {
  const instant = () => temporal.Instant.fromEpochMilliseconds(clock.now());
  const zoned = (zone: Temporal.TimeZoneLike = temporal.Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  Object.assign(temporal.Now, {
    instant,
    zonedDateTimeISO: zoned,
    plainDateTimeISO: (zone?: Temporal.TimeZoneLike) => zoned(zone).toPlainDateTime(),
    plainDateISO: (zone?: Temporal.TimeZoneLike) => zoned(zone).toPlainDate(),
    plainTimeISO: (zone?: Temporal.TimeZoneLike) => zoned(zone).toPlainTime(),
  });
}
