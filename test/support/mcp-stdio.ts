// The program behind `mcpServer` in mcp.ts.
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { behave } from './mcp-behaviour.ts';

const [planFile, logFile] = process.argv.slice(2) as [string, string];
const plan = JSON.parse(readFileSync(planFile, 'utf8'));
const take = behave(plan);
const wire = {
  send(text: string) {
    if (plan.noisy) process.stdout.write('Listening…\r\n{"level":"info"}\n[1,2\n42\nnull\n\nworking... ');
    process.stdout.write(`${text}\n`);
  },
  die() {
    process.stderr.write('Out of cheese\n');
    process.exit(7);
  },
};

appendFileSync(logFile, `${JSON.stringify({ pid: process.pid, env: process.env, cwd: process.cwd() })}\n`);
if (plan.stubborn) {
  process.on('SIGTERM', () => {});
  setTimeout(() => {}, 120_000);
}
createInterface({ input: process.stdin }).on('line', (line) => {
  appendFileSync(logFile, `${line}\n`);
  take(JSON.parse(line), wire);
});
