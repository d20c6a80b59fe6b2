/** The APIs that Whelk's own loop speaks. Each has its file in `models/providers/`, named after it. */
export const APIS = {
  anthropic: { title: 'Anthropic', about: 'With an API key', baseUrl: 'https://api.anthropic.com/v1' },
  openai: { title: 'OpenAI', about: 'With an API key', baseUrl: 'https://api.openai.com/v1' },
  google: { title: 'Google', about: 'With an API key', baseUrl: 'https://generativelanguage.googleapis.com/v1beta' },
  'openai-compatible': { title: 'Another server', about: 'OpenRouter, llama.cpp, or any like OpenAI’s', baseUrl: '' },
};

/** In the order that they are offered in. */
export const PROVIDERS = {
  codex: { title: 'ChatGPT subscription', about: 'Sign in with your account, through Codex' },
  'claude-code': { title: 'Claude Code', about: 'Its own sign-in, or an API key' },
  ...APIS,
};

export type ApiKind = keyof typeof APIS;
export type ProviderKind = keyof typeof PROVIDERS;

export const PROVIDER_KINDS = Object.keys(PROVIDERS) as ProviderKind[];

export const isApiKind = (kind: string): kind is ApiKind => Object.hasOwn(APIS, kind);
