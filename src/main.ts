import { runCli } from './cli/cli.ts';

process.exitCode = await runCli(process.argv.slice(2), async (env) => (await import('./chat/open.ts')).openWhelk(env));
