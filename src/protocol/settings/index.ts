import * as z from 'zod';
import { guardSettings } from './guard.ts';
import { mailSettings } from './mail.ts';
import { mcpSettings } from './mcp.ts';
import { modelSettings } from './models.ts';

/** `config.json` in Whelk's home. */
export const Settings = z.strictObject({
  $schema: z.string().optional(),
  ...modelSettings,
  ...mcpSettings,
  ...mailSettings,
  ...guardSettings,
  web: z
    .strictObject({
      allowHosts: z
        .array(z.string())
        .default([])
        .describe('Hosts on this computer or its network that may be fetched, as host or host:port.'),
    })
    .prefault({}),
  undo: z
    .strictObject({ days: z.number().positive().default(30).describe('How long Undo and Resume stay possible.') })
    .prefault({}),
});
export type Settings = z.infer<typeof Settings>;
