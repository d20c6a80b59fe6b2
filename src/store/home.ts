import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

type Variables = Readonly<Record<string, string | undefined>>;

export const userHomeOf = (env: Variables): string => env.HOME || env.USERPROFILE || homedir();

export const homeOf = (env: Variables): string => resolve(env.WHELK_HOME || join(userHomeOf(env), '.whelk'));
