import type { Finding } from '../protocol/health.ts';
import { counted } from '../protocol/text.ts';
import { signInFix } from '../tools/mcp/server-tools.ts';
import { tryServer, whatWentWrong } from '../tools/mcp/trial.ts';
import type { Check } from './checks.ts';

export const check: Check = async ({ store }, signal) => {
  const servers = Object.entries(store.settings.current().mcpServers);
  if (servers.length === 0) {
    return [{ name: 'MCP servers', status: 'off', text: 'None is set up.', fix: 'Run `whelk connect mcp`.' }];
  }
  const findings = servers.map(async ([server, settings]): Promise<Finding> => {
    const name = `MCP server ${server}`;
    if (settings.disabled) return { name, status: 'off', text: 'It is disabled in the settings.' };
    const result = await tryServer(store, server, settings, signal);
    if (typeof result === 'number') return { name, status: 'ok', text: `It has ${counted(result, 'tool')}.` };
    const fix = result.signIn ? signInFix(server) : `Check "mcpServers.${server}" in ${store.settings.path}.`;
    return { name, status: 'problem', text: `It is not available: ${whatWentWrong(result)}`, fix };
  });
  return Promise.all(findings);
};
