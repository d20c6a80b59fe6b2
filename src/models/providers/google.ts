import { createGoogle } from '@ai-sdk/google';
import type { Api } from '../api.ts';

export const api: Api = {
  client: (options, model) => createGoogle(options)(model),
  headers: (key) => ({ 'x-goog-api-key': key }),
  listAll: '?pageSize=1000',
};
