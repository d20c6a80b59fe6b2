import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MCP_PROGRAMS, needsMcpPrograms } from '../support/mcp.ts';
import { makePlace } from '../support/place.ts';

const SUITE = join(MCP_PROGRAMS, '@modelcontextprotocol/conformance/dist/index.js');
const CLIENT = `"${process.execPath}" "${join(import.meta.dirname, '../support/mcp-conformance.ts')}"`;
const HANG_MS = 300_000;

/** Extensions for signing in with no person. */
const LEFT_OUT = [
  'auth/client-credentials-jwt',
  'auth/client-credentials-basic',
  'auth/cross-app-access-complete-flow',
];
/** The right end of these is to give up. */
const REFUSED = {
  'auth/resource-mismatch': expect.stringContaining('does not match'),
  'auth/scope-retry-limit': expect.stringContaining('it needs you to sign in'),
};

/** Reconnecting too early is a fault of Whelk's. Reconnecting late is a busy computer. */
const isLate = (check: any) => check.id === 'client-sse-retry-timing' && / late /.test(check.errorMessage);

describe(...needsMcpPrograms('the conformance suite'), () => {
  test('passes every client scenario that is not an extension', { timeout: HANG_MS }, async () => {
    const { root, env } = makePlace();
    const args = [SUITE, 'client', '--suite', 'all', '--command', CLIENT, '--timeout', `${HANG_MS}`, '-o', 'out'];
    const options = { cwd: root, env: { ...env, LEFT_OUT: LEFT_OUT.join(' ') }, stdio: 'ignore' } as const;
    const suite = spawn(process.execPath, args, options);
    onTestFinished(() => void suite.kill());
    await once(suite, 'close');

    const scenarios = globSync('**/checks.json', { cwd: join(root, 'out') })
      .map((file) => {
        const read = (name: string) => readFileSync(join(root, 'out', dirname(file), name), 'utf8');
        const name = dirname(file).replace(/-[\d-]+T[\d-]+Z$/, '');
        return { name, checks: JSON.parse(read('checks.json')) as any[], failure: read('stdout.txt') };
      })
      .filter(({ name }) => !LEFT_OUT.includes(name));
    expect(scenarios).toHaveLength(23);
    for (const { name, checks } of scenarios) {
      const statuses = checks.filter((check) => check.status !== 'INFO' && !isLate(check)).map((check) => check.status);
      expect.soft([...new Set(statuses)], name).toEqual(['SUCCESS']);
    }
    const failures = scenarios.filter(({ failure }) => failure).map(({ name, failure }) => [name, failure]);
    expect(Object.fromEntries(failures)).toEqual(REFUSED);
  });
});
