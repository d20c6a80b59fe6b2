import * as z from 'zod';
import { defineTool } from '../tool.ts';

const step = z.object({ text: z.string().max(200), status: z.enum(['pending', 'doing', 'done']) });

export const updatePlan = defineTool({
  name: 'update_plan',
  description: 'Show your plan for a long task.',
  label: 'Updated the plan',
  about: 'Show you the steps of a long task',
  directOnly: true,
  input: z.object({ steps: z.array(step).max(20) }),
  answer: z.string(),
  example: { steps: [{ text: 'Find the invoices', status: 'doing' }] },
  effect: () => ({ kind: 'none', summary: 'Update the plan' }),
  run({ steps }, { emit, turn }) {
    emit({ type: 'plan.updated', turn, steps });
    return 'Shown.';
  },
});
