import type { Command } from 'commander';
import type { Door } from './door.ts';

/** Runs a command's work. The number it gives is the exit status; none means done. */
export type Act = (work: (door: Door) => Promise<number | undefined>) => Promise<void>;

/** Each file in `commands/` exports one as `define`. It adds its arguments, options and action to `command`. */
export type DefineCommand = (command: Command, act: Act) => void;
