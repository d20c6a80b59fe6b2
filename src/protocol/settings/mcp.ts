import * as z from 'zod';

const NAMED = `A value may name a variable, as \${NAME}.`;

export const McpServer = z
  .strictObject({
    type: z
      .enum(['stdio', 'http', 'streamable-http', 'sse'])
      .optional()
      .describe('Needed only for a server on the older sse transport.'),
    command: z.string().min(1).optional().describe('The program to start.'),
    args: z.array(z.string()).default([]),
    env: z.record(z.string(), z.string()).default({}).describe(`The program's variables. ${NAMED}`),
    cwd: z.string().optional().describe('The folder that the program starts in. By default, your home folder.'),
    url: z.string().min(1).optional().describe('The address of a server that is reached over HTTP.'),
    headers: z.record(z.string(), z.string()).default({}).describe(`Sent with each request. ${NAMED}`),
    oauth: z
      .strictObject({
        clientId: z.string().optional(),
        clientSecret: z.string().optional(),
        clientMetadataUrl: z.string().optional(),
        scope: z.string().optional(),
        callbackPort: z.number().int().min(1).max(65_535).optional(),
      })
      .optional()
      .describe('Needed only where a server does not let new clients register.'),
    trust: z.boolean().default(true).describe('With false, every tool counts as changing things, whatever it says.'),
    timeoutSeconds: z.number().positive().max(3600).default(60).describe('How long a call may stay silent.'),
    disabled: z.boolean().default(false),
  })
  .refine((server) => (server.command === undefined) !== (server.url === undefined), {
    message: 'Give either "command" or "url"',
  });
export type McpServer = z.infer<typeof McpServer>;
/** As it is written in the settings. */
export type McpServerInput = z.input<typeof McpServer>;

export const mcpSettings = {
  mcpServers: z.record(z.string(), McpServer).default({}).describe('MCP servers, by the name that starts their tools.'),
};
