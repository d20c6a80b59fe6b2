import type { ProviderKind } from '../protocol/provider-kinds.ts';
import type { ModelFacts } from '../protocol/settings/models.ts';

const ABLE: ModelFacts = { tools: true, images: true };

/**
 * What a maker's own API is known to offer. The first match counts, and a context size is the smallest in its family.
 * A compatible server can give any name to any model, so it has no rows. Prices change too often to be listed.
 */
const KNOWN: readonly [kind: ProviderKind, name: RegExp, facts: ModelFacts][] = [
  ['anthropic', /^claude-/, { ...ABLE, contextTokens: 200_000 }],
  ['openai', /audio|realtime|transcribe|tts|image|search|embedding|^o1-(mini|preview)/, {}],
  ['openai', /^o3-mini/, { tools: true, contextTokens: 200_000 }],
  ['openai', /^(gpt-(4o|4\.1|[5-9])|o[1-9])/, { ...ABLE, contextTokens: 128_000 }],
  ['google', /audio|live|tts|image|embedding/, {}],
  ['google', /^gemini-/, { ...ABLE, contextTokens: 1_000_000 }],
  ['codex', /./, ABLE],
  ['claude-code', /./, ABLE],
];

export function knownFacts(kind: ProviderKind, name: string): ModelFacts {
  return KNOWN.find((row) => row[0] === kind && row[1].test(name))?.[2] ?? {};
}
