import { createSandbox } from './sandbox/process.ts';
import { homeOf } from './store/home.ts';

const args = process.argv.slice(2);

// The script's process takes as long to start as the rest of Whelk takes to load, so the two go side by side.
const sandbox = createSandbox({ home: homeOf(process.env), env: { ...process.env } });
if (args[0] === 'run') sandbox.warm();

const { runCli } = await import('./cli/cli.ts');
process.exitCode = await runCli(args, async (env) => (await import('./chat/open.ts')).openWhelk(env, { sandbox }));
sandbox.close();
