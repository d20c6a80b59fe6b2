// The sealed process. It readies itself, waits for one job on its standard input, runs it, and is then killed.
import { runScript } from './inside/run.ts';

const [zone] = process.argv.slice(2);
for (const name of Object.keys(process.env)) delete process.env[name];
if (zone) process.env.TZ = zone;
runScript();
