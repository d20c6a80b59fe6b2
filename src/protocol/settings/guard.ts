import * as z from 'zod';

export const guardSettings = {
  tools: z.strictObject({ off: z.array(z.string()).default([]).describe('Tools that are turned off.') }).prefault({}),
};
