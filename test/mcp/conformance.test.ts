import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MCP_PROGRAMS, needsMcpPrograms, signingIn } from '../support/mcp.ts';
import { FULL_SIZE } from '../support/needs.ts';
import { makePlace, type Place } from '../support/place.ts';

const SUITE = join(MCP_PROGRAMS, '@modelcontextprotocol/conformance/dist/index.js');
const HANG_MS = 600_000;

/** The suite starts all its clients at once. This one hands its scenario to the test, which plays them in turn. */
const CLIENT = `const { MCP_CONFORMANCE_SCENARIO: name, MCP_CONFORMANCE_CONTEXT: context = '{}', PORT } = process.env;
require('node:net').connect(PORT, '127.0.0.1').resume().write(JSON.stringify([name, process.argv[2], context]));`;

/** Extensions for signing in with no person. */
const EXTENSIONS = /^auth\/(client-credentials|cross-app-access)-/;
/** The variants of finding a server's sign-in, of scopes and of the token request. */
const VARIANTS = /^auth\/(metadata-var|scope-(from|omitted)|token-endpoint|2025-03-26)/;
const isLeftOut = (name: string) => EXTENSIONS.test(name) || (!FULL_SIZE && VARIANTS.test(name));
/** The right end of these is to give up. */
const REFUSED = {
  'auth/resource-mismatch': expect.stringContaining('does not match'),
  'auth/scope-retry-limit': expect.stringContaining('it needs you to sign in'),
};
const CALLS: Record<string, string> = {
  tools_call: 'add_numbers({ a: 2, b: 3 })',
  'elicitation-sep1034-client-defaults': 'test_client_elicitation_defaults({})',
  'sse-retry': 'test_reconnection({})',
  'auth/scope-step-up': 'test_tool({})',
};

/** Does what a person would, and gives the error if it ends in one. */
async function play(place: Place, name: string, url: string, context: string) {
  const { client_id: clientId, client_secret: clientSecret } = JSON.parse(context);
  // The suite expects this name as the client's id. Nothing fetches it.
  const clientMetadataUrl = 'https://conformance-test.local/client-metadata.json';
  place.configure({ mcpServers: { s: { url, oauth: { clientId, clientSecret, clientMetadataUrl } } } });
  const connect = () => signingIn(place.start(['connect', 'mcp', 's']));
  const call = () => place.run(`await tools.s__${CALLS[name]}`, [], { answer: () => 'allow' });
  if (name === 'auth/scope-step-up') {
    // Only the person starts a sign-in, so a call that lacks a permission tells them to connect again.
    for (const step of [connect, call, connect]) await step();
  }
  const { status, stderr, run } = await (CALLS[name] ? call() : connect());
  return status === 0 ? undefined : (run?.result ?? stderr);
}

/** Reconnecting too early is a fault of Whelk's. Reconnecting late is a busy computer. */
const isLate = (check: any) => check.id === 'client-sse-retry-timing' && / late /.test(check.errorMessage);

describe(...needsMcpPrograms('the conformance suite'), () => {
  test('passes the client scenarios that are not extensions', { timeout: HANG_MS }, async () => {
    const place = makePlace({ files: { 'client.cjs': CLIENT } });
    const errors: Record<string, string | undefined> = {};
    let played = Promise.resolve();
    const desk = createServer(async (socket) => {
      const [name, url, context] = JSON.parse((await once(socket, 'data'))[0]);
      played = played.then(async () => {
        if (!isLeftOut(name)) errors[name] = await play(place, name, url, context).catch(String);
        socket.end();
      });
    });
    await once(desk.listen(0, '127.0.0.1'), 'listening');
    const env = { ...place.env, PORT: String((desk.address() as AddressInfo).port) };
    const command = `"${process.execPath}" client.cjs`;
    const args = [SUITE, 'client', '--suite', 'all', '--command', command, '--timeout', `${HANG_MS}`, '-o', 'out'];
    const suite = spawn(process.execPath, args, { cwd: place.work, env, stdio: 'ignore' });
    onTestFinished(() => void [suite.kill(), desk.close()]);
    await once(suite, 'close');

    expect(errors).toEqual(REFUSED);
    const out = join(place.work, 'out');
    const reports = globSync('**/checks.json', { cwd: out }).filter((file) => !isLeftOut(file));
    expect(reports).toHaveLength(FULL_SIZE ? 23 : 12);
    for (const file of reports) {
      const checks: any[] = JSON.parse(readFileSync(join(out, file), 'utf8'));
      const statuses = checks.filter((check) => check.status !== 'INFO' && !isLate(check)).map((check) => check.status);
      expect.soft([...new Set(statuses)], dirname(file)).toEqual(['SUCCESS']);
    }
  });
});
