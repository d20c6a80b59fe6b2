import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { type Api, bearer } from '../api.ts';

export const api: Api = {
  client: (options, model) =>
    createOpenAICompatible({ ...options, name: 'compatible', includeUsage: true, supportsStructuredOutputs: true })(
      model,
    ),
  headers: bearer,
  options: { compatible: { strictJsonSchema: false } },
};
