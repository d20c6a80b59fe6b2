/** One measured thing. The first of `values` is Whelk's. */
export interface Figure {
  name: string;
  unit: string;
  values: Record<string, number>;
  targets?: Target[];
}

/** `value` should be no more than `most`. */
export interface Target {
  name: string;
  value: number;
  most: number;
}

export type Suite = () => AsyncIterable<Figure>;

/** The suite cannot run on this computer. The message says what is missing. */
export class Skipped extends Error {}

function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export async function timed<Result>(work: () => Result | Promise<Result>): Promise<[ms: number, result: Result]> {
  const start = performance.now();
  const result = await work();
  return [performance.now() - start, result];
}

/** The median of each contender's samples. They take turns, and each round starts with the next one. */
export async function compare<Name extends string>(
  contenders: Record<Name, () => Promise<number>>,
  { samples = 7, warmUps = 1 } = {},
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => Promise<number>>(contenders).map(([name, sample]) => ({
    name,
    sample,
    taken: [] as number[],
  }));
  for (let round = 0; round < warmUps + samples; round += 1) {
    const first = round % entries.length;
    for (const { sample, taken } of [...entries.slice(first), ...entries.slice(0, first)]) taken.push(await sample());
  }
  const medians = entries.map(({ name, taken }) => [name, median(taken.slice(warmUps))]);
  return Object.fromEntries(medians) as Record<Name, number>;
}

/** Whelk's type check runs without the peers, so the caller states the little that it uses of one. */
export function loadPeer<Module>(name: string): Promise<Module> {
  return import(name) as Promise<Module>;
}
