import * as z from 'zod';
import { PROVIDER_KINDS } from '../provider-kinds.ts';

export const PROVIDER_NAME = /^[A-Za-z0-9][\w.-]*$/;

const modelId = z.string().regex(/^[^/\s]+\/\S/, 'expected provider/name, such as "local/qwen3"');

function isPlainAddress(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && url.username === '' && url.password === '';
}

const dollars = z.number().nonnegative();

export const ModelFacts = z.strictObject({
  tools: z.boolean().optional().describe('Whether it can call tools.'),
  images: z.boolean().optional().describe('Whether it can see pictures.'),
  contextTokens: z.number().int().positive().optional().describe('How much it can read at once.'),
  price: z
    .strictObject({ input: dollars, output: dollars, cachedInput: dollars.optional() })
    .optional()
    .describe('US dollars for a million tokens.'),
});
export type ModelFacts = z.infer<typeof ModelFacts>;

export const Provider = z.strictObject({
  kind: z.enum(PROVIDER_KINDS),
  baseUrl: z
    .string()
    .refine(isPlainAddress, 'expected an http or https address with no password in it')
    .optional()
    .describe('The address of the API, such as http://127.0.0.1:11434/v1.'),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'expected the name of a variable, not the key itself')
    .optional()
    .describe('The variable that holds the key. Without it, the key that `whelk connect` sealed is used.'),
  program: z
    .string()
    .optional()
    .describe('The absolute path of your own codex program, or of the folder of your own Claude Agent SDK.'),
  timeoutSeconds: z.number().positive().max(300).optional().describe('How long the model may stay silent.'),
  models: z.record(z.string(), ModelFacts).default({}),
});
export type Provider = z.infer<typeof Provider>;

export const modelSettings = {
  model: modelId.optional().describe('The default model, as provider/name.'),
  helperModel: modelId.optional().describe('The model for second looks and Extract.'),
  fallbacks: z.array(modelId).default([]).describe('Models that may step in when yours is offline or at its limit.'),
  providers: z.record(z.string().regex(PROVIDER_NAME), Provider).default({}),
  localServers: z
    .array(
      z.strictObject({
        name: z.string().regex(PROVIDER_NAME),
        title: z.string(),
        baseUrl: Provider.shape.baseUrl.unwrap(),
      }),
    )
    .optional()
    .describe('Where to look for models when you connect one. By default, the usual ports of Ollama and LM Studio.'),
  turnSteps: z.number().int().positive().default(40).describe('How many times a model may be asked in one turn.'),
  extractTokens: z.number().int().positive().default(1_000_000).describe('How many tokens Extract may use in one run.'),
};
