import { Server } from '@modelcontextprotocol/server';
import type { ToolDefinition } from '../engine.ts';
import type { Result } from '../history.ts';
import { plainSchema } from '../schema.ts';

export const SERVER = 'whelk';

const LOADED_UP_FRONT = { 'anthropic/alwaysLoad': true, 'anthropic/maxResultSizeChars': 500_000 };

/** Whelk's tools as the in-process MCP server that Claude Code is given. */
export function toolServer(
  tools: readonly ToolDefinition[],
  call: (id: string | undefined, tool: string, input: unknown) => Promise<Result>,
): object {
  const instance = new Server({ name: SERVER, version: '1' }, { capabilities: { tools: {} } });
  instance.setRequestHandler('tools/list', () => ({
    tools: tools.map((tool) => ({
      ...tool,
      inputSchema: { ...plainSchema(tool.inputSchema), type: 'object' as const },
      _meta: LOADED_UP_FRONT,
    })),
  }));
  instance.setRequestHandler('tools/call', async ({ params }) => {
    const id = params._meta?.['claudecode/toolUseId'] as string | undefined;
    const { text, failed, images = [] } = await call(id, params.name, params.arguments);
    const pictures = images.map(({ mime, base64 }) => ({ type: 'image' as const, mimeType: mime, data: base64 }));
    return { content: [{ type: 'text' as const, text }, ...pictures], isError: failed };
  });
  return { type: 'sdk', name: SERVER, instance };
}
