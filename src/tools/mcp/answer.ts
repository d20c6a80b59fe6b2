import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { Problem } from '../../protocol/problem.ts';
import { shorten } from '../../protocol/text.ts';
import type { ExactJson } from './json.ts';

const MAX_ERROR_CHARS = 4000;

function textOf(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `${block.name}: ${block.uri}`;
  if (block.type !== 'resource') return `[${block.mimeType}, not text]`;
  return 'text' in block.resource ? block.resource.text : `[${block.resource.uri}, not text]`;
}

/** The structured value, else the text, parsed when it is JSON. Several blocks of JSON are a list. */
export function answerOf(result: CallToolResult, json: ExactJson): unknown {
  const texts = (result.content ?? []).map(textOf);
  if (result.isError) {
    const said = texts.join('\n') || JSON.stringify(result.structuredContent) || 'The tool failed, and gave no reason.';
    throw new Problem(shorten(said, MAX_ERROR_CHARS));
  }
  if (result.structuredContent !== undefined) return result.structuredContent;
  try {
    const values = texts.map(json.parse);
    return values.length > 1 ? values : (values[0] ?? null);
  } catch {
    return texts.join('\n');
  }
}
