import type { Command } from 'commander';
import type { Door } from './door.ts';

/** What a command does. The number that it gives is the exit status; none means done. */
export type Work = (door: Door) => Promise<number | undefined> | Promise<void>;

export type Act = (work: Work) => Promise<void>;

/** Each file in `commands/` exports one as `define`. It adds its arguments, options and action to `command`. */
export type DefineCommand = (command: Command, act: Act) => void;
