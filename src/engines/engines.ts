import type { ProviderKind } from '../protocol/settings/models.ts';
import type { Engine } from './engine.ts';

export async function loadEngine(_kind: ProviderKind): Promise<Engine> {
  return (await import('./api/index.ts')).engine;
}
