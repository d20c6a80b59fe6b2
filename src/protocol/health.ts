import * as z from 'zod';

/** One thing that works on this computer, or does not. `off` is something optional that is not set up. */
export const Finding = z.object({
  name: z.string(),
  status: z.enum(['ok', 'off', 'problem']),
  text: z.string(),
  /** What to do about it. */
  fix: z.string().optional(),
  /** The space that is held for Undo, and can be freed. */
  heldBytes: z.number().optional(),
});
export type Finding = z.infer<typeof Finding>;
