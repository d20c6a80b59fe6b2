import * as z from 'zod';

export const mcpSettings = {
  mcpServers: z
    .record(
      z.string(),
      z.strictObject({
        command: z.string(),
        args: z.array(z.string()).default([]),
        env: z.record(z.string(), z.string()).default({}),
        trust: z.boolean().default(true),
      }),
    )
    .default({}),
};
