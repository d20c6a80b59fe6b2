import type { Effect } from '../../protocol/effect.ts';
import type { McpServer } from '../../protocol/settings/mcp.ts';
import { MAX_DESCRIPTION_CHARS } from '../catalogue/declarations.ts';
import { plainLine } from '../catalogue/untrusted.ts';
import type { Definition } from './definitions.ts';
import type { Arguments } from './input.ts';

const MAX_SUMMARY_CHARS = 160;

/** What every call of a tool would do. Only a trusted server's annotations are believed. */
export function effectOf(
  server: string,
  settings: McpServer,
  definition: Definition,
  digest: string,
): (input: Arguments) => Effect {
  const hints = (settings.trust && definition.annotations) || {};
  const tool = `${plainLine(definition.name, 64)} on ${server}`;
  const common = {
    service: {
      server,
      digest,
      tool: definition.name,
      description: plainLine(definition.description, MAX_DESCRIPTION_CHARS),
      destructive: hints.destructiveHint,
      openWorld: hints.openWorldHint,
    },
    brings: { marks: ['outside', 'private'], source: `the answer of ${tool}` },
  } as const;

  return (input) => {
    const shown = Object.keys(input).length > 0 ? ` with ${plainLine(JSON.stringify(input), MAX_SUMMARY_CHARS)}` : '';
    const summary = `Use ${tool}${shown}`;
    if (hints.readOnlyHint) return { kind: 'read-service', summary, ...common };
    return {
      kind: 'change-service',
      summary,
      past: `Used ${tool}${shown}`,
      ...common,
      irreversible: `Whelk cannot take back what the MCP server "${server}" does.`,
      repeats: !hints.idempotentHint,
    };
  };
}
