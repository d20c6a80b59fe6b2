import * as z from 'zod';

const provider = z.strictObject({
  kind: z.enum(['anthropic', 'openai', 'google', 'openai-compatible', 'codex', 'claude-code']),
  baseUrl: z.string().optional(),
  apiKeyEnv: z.string().optional(),
  models: z.record(z.string(), z.strictObject({ tools: z.boolean().optional() })).default({}),
});

export const modelSettings = {
  model: z.string().optional().describe('The default model, as provider/name.'),
  helperModel: z.string().optional().describe('The model for second looks and Extract.'),
  fallbacks: z.array(z.string()).default([]),
  providers: z.record(z.string(), provider).default({}),
};
