import type { LanguageModelV4, SharedV4ProviderOptions } from '@ai-sdk/provider';
import type { ApiKind } from '../protocol/settings/models.ts';
import type { Connection } from './model.ts';

/** The key and the address are always given, or a client would take them from a variable that nobody named. */
interface ClientOptions {
  baseURL: string;
  apiKey: string;
  fetch: typeof fetch;
}

export interface Api {
  baseUrl: string;
  client(options: ClientOptions, model: string): Promise<LanguageModelV4>;
  /** For the requests that Whelk makes itself. */
  headers(key: string): Record<string, string>;
  options: SharedV4ProviderOptions;
}

const bearer = (key: string): Record<string, string> => ({ authorization: `Bearer ${key}` });

export const APIS: Record<ApiKind, Api> = {
  anthropic: {
    baseUrl: 'https://api.anthropic.com/v1',
    client: async (options, model) => (await import('@ai-sdk/anthropic')).createAnthropic(options)(model),
    headers: (key) => ({ 'x-api-key': key, 'anthropic-version': '2023-06-01' }),
    options: {},
  },
  openai: {
    baseUrl: 'https://api.openai.com/v1',
    client: async (options, model) => (await import('@ai-sdk/openai')).createOpenAI(options).responses(model),
    headers: bearer,
    options: { openai: { store: false, strictJsonSchema: false } },
  },
  google: {
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    client: async (options, model) => (await import('@ai-sdk/google')).createGoogle(options)(model),
    headers: (key) => ({ 'x-goog-api-key': key }),
    options: {},
  },
  'openai-compatible': {
    baseUrl: '',
    async client(options, model) {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      const extras = { name: 'compatible', includeUsage: true, supportsStructuredOutputs: true };
      return createOpenAICompatible({ ...options, ...extras })(model);
    },
    headers: bearer,
    options: { compatible: { strictJsonSchema: false } },
  },
};

export function apiOf({ provider }: Connection): Api {
  const api = APIS[provider.kind as ApiKind];
  return { ...api, baseUrl: (provider.baseUrl ?? api.baseUrl).replace(/\/+$/, '') };
}
