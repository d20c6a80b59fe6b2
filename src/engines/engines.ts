import type { ProviderKind } from '../protocol/provider-kinds.ts';
import type { Engine } from './engine.ts';

export async function loadEngine(kind: ProviderKind): Promise<Engine> {
  if (kind === 'codex') return (await import('./codex/index.ts')).engine;
  if (kind === 'claude-code') return (await import('./claude/index.ts')).engine;
  return (await import('./api/index.ts')).engine;
}
