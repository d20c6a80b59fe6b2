// Tries the seeds that simulate.ts hands it, one at a time.
import { trySeed } from './ordeal.ts';
import { startPost } from './post.ts';

process.umask(0o022);
const post = startPost();
process.on('message', async ({ seed, ...options }: any) => process.send(await trySeed(seed, await post, options)));
// Killed lives leave timers behind.
process.on('disconnect', () => process.exit());
