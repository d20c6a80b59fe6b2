import { createOpenAI } from '@ai-sdk/openai';
import { type Api, bearer } from '../api.ts';

export const api: Api = {
  client: (options, model) => createOpenAI(options).responses(model),
  headers: bearer,
  options: { openai: { store: false, strictJsonSchema: false } },
};
