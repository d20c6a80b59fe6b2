import type { Client } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { Problem } from '../../protocol/problem.ts';
import { figure } from '../../protocol/text.ts';

const MAX_PAGES = 1000;
const MAX_TOOLS = 10_000;

const lenient = <Type extends z.ZodType>(type: Type) => type.optional().catch(undefined);
const Schema = z.record(z.string(), z.unknown());

/** A tool as its server defines it. An odd field is taken as absent, so that one mistake does not cost the whole list. */
const Definition = z.object({
  name: z.string().min(1).max(256),
  title: lenient(z.string()),
  description: lenient(z.string()),
  inputSchema: lenient(Schema),
  outputSchema: lenient(Schema),
  annotations: lenient(
    z.object({
      title: lenient(z.string()),
      readOnlyHint: lenient(z.boolean()),
      destructiveHint: lenient(z.boolean()),
      idempotentHint: lenient(z.boolean()),
      openWorldHint: lenient(z.boolean()),
    }),
  ),
});
export type Definition = z.infer<typeof Definition>;

const Page = z.object({ tools: z.array(lenient(Definition)), nextCursor: lenient(z.string()) });

export async function listDefinitions(client: Client, signal: AbortSignal): Promise<Definition[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const definitions: Definition[] = [];
  const cursors = new Set<string>();
  for (let cursor: string | undefined; ; ) {
    const page = await client.request({ method: 'tools/list', params: cursor ? { cursor } : {} }, Page, { signal });
    for (const tool of page.tools) if (tool) definitions.push(tool);
    if (definitions.length > MAX_TOOLS) throw new Problem(`its list of tools does not end within ${figure(MAX_TOOLS)}`);
    cursor = page.nextCursor;
    if (!cursor) return definitions;
    if (cursors.has(cursor) || cursors.size === MAX_PAGES) {
      throw new Problem('its list of tools never ends: each page gives a cursor to another');
    }
    cursors.add(cursor);
  }
}
