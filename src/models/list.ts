import type { Settings } from '../protocol/settings/index.ts';
import type { ProviderKind } from '../protocol/settings/models.ts';
import { factsOf, isApiKind } from './model.ts';

export interface ModelChoice {
  /** As provider/name. */
  id: string;
  provider: string;
  name: string;
  kind: ProviderKind;
  /** False for a model that can only chat, or is not known to do more. */
  tools: boolean;
  images: boolean;
  isDefault: boolean;
  /** Whether it can be the `helperModel`. */
  canHelp: boolean;
}

/** The models to pick from: every one that the settings name. It sends nothing. */
export function listModels(settings: Settings): ModelChoice[] {
  const named = [settings.model, settings.helperModel, ...settings.fallbacks];
  return Object.entries(settings.providers).flatMap(([providerName, provider]) => {
    const prefix = `${providerName}/`;
    const others = named.flatMap((id) => (id?.startsWith(prefix) ? [id.slice(prefix.length)] : []));
    return [...new Set([...Object.keys(provider.models), ...others])].map((name) => {
      const { tools = false, images = false } = factsOf(provider, name);
      const [id, { kind }] = [prefix + name, provider];
      const isDefault = id === settings.model;
      return { id, provider: providerName, name, kind, tools, images, isDefault, canHelp: isApiKind(kind) };
    });
  });
}
