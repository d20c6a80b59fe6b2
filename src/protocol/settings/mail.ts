import * as z from 'zod';

const server = z.strictObject({
  host: z.string(),
  port: z.number().int().optional(),
  tls: z.enum(['implicit', 'starttls', 'none']).optional(),
  user: z.string().optional(),
  passwordEnv: z.string().optional(),
});

export const mailSettings = {
  mail: z.strictObject({ address: z.string(), imap: server, smtp: server.optional() }).optional(),
};
