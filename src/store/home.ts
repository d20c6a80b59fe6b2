import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

export const userHomeOf = (env: Environment): string => env.HOME || env.USERPROFILE || homedir();

export const homeOf = (env: Environment): string => resolve(env.WHELK_HOME || join(userHomeOf(env), '.whelk'));

/** The name of the record in Whelk's home. */
export const RECORD = 'whelk.db';
/** The folder in it that holds the copies for Undo. */
export const KEPT = 'kept';
