import { createAnthropic } from '@ai-sdk/anthropic';
import type { Api } from '../api.ts';

export const api: Api = {
  client: (options, model) => createAnthropic(options)(model),
  headers: (key) => ({ 'x-api-key': key, 'anthropic-version': '2023-06-01' }),
  listAll: '?limit=1000',
};
