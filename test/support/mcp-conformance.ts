// The "client" that the conformance suite starts: it does with the built `whelk` what a person would.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const MAIN = join(import.meta.dirname, '../../dist/main.js');
const CALLS: Record<string, string> = {
  tools_call: 'add_numbers({ a: 2, b: 3 })',
  'elicitation-sep1034-client-defaults': 'test_client_elicitation_defaults({})',
  'sse-retry': 'test_reconnection({})',
  'auth/scope-step-up': 'test_tool({})',
};

const scenario = process.env.MCP_CONFORMANCE_SCENARIO ?? '';
if (process.env.LEFT_OUT?.split(' ').includes(scenario)) process.exit();
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const user = mkdtempSync(join(process.cwd(), 'user-'));
const [home, work] = [join(user, '.whelk'), join(user, 'work')];
for (const folder of [home, work]) mkdirSync(folder);
const oauth = {
  clientId: context.client_id,
  clientSecret: context.client_secret,
  // The suite expects this name as the client's id. Nothing fetches it.
  clientMetadataUrl: 'https://conformance-test.local/client-metadata.json',
};
writeFileSync(join(home, 'config.json'), JSON.stringify({ mcpServers: { s: { url: process.argv.at(-1), oauth } } }));

let said = '';

/** Says yes to every question, and follows every sign-in link as a browser would. */
async function whelk(...args: string[]) {
  const env = { PATH: process.env.PATH, HOME: user, WHELK_HOME: home };
  const child = spawn(process.execPath, [MAIN, ...args], { cwd: work, env });
  createInterface({ input: child.stderr }).on('line', (line) => {
    said = line;
    if (/^http:\/\/(localhost|127\.0\.0\.1):/.test(line)) void fetch(line);
  });
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { type, question } = line.startsWith('{') ? JSON.parse(line) : { type: '', question: '' };
    if (type === 'question.asked') child.stdin.write(`${JSON.stringify({ question, answer: 'allow' })}\n`);
  });
  return (await once(child, 'close'))[0] as number;
}

const connect = () => whelk('connect', 'mcp', 's');
function call() {
  writeFileSync(join(work, 'call.js'), `await tools.s__${CALLS[scenario]}`);
  return whelk('run', 'call.js', '--json');
}

// Only the person starts a sign-in, so a call that lacks a permission fails and tells them to connect again.
const steps = scenario === 'auth/scope-step-up' ? [connect, call, connect, call] : [CALLS[scenario] ? call : connect];
for (const step of steps) process.exitCode = await step();
if (process.exitCode) console.log(`Exit status ${process.exitCode}: ${said}`);
