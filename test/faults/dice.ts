import { hash } from 'node:crypto';

/** A number from 0 up to 1 that follows from its names alone, so it does not matter in what order it is asked for. */
export const rollFor = (...names: unknown[]) => hash('sha1', names.join('\0'), 'buffer').readUInt32BE(0) / 2 ** 32;

export function diceFor(...names: unknown[]) {
  let rolls = 0;
  const roll = () => rollFor(...names, rolls++);
  const upTo = (most: number) => Math.floor(roll() * (most + 1));
  return {
    roll,
    upTo,
    chance: (share: number) => roll() < share,
    pick: <Item>(items: readonly Item[]): Item | undefined => items[upTo(items.length - 1)],
  };
}
export type Dice = ReturnType<typeof diceFor>;
