import * as z from 'zod';
import { Declined } from '../../protocol/problem.ts';
import { defineTool } from '../tool.ts';

export const ask = defineTool({
  name: 'ask',
  description: 'Ask the person something that you cannot go on without.',
  label: 'Asked you',
  about: 'Ask you a question',
  directOnly: true,
  input: z.object({ question: z.string().min(1).max(2000), options: z.array(z.string().max(200)).max(8).optional() }),
  answer: z.string(),
  example: { question: 'Which year?', options: ['2025', '2026'] },
  effect: () => ({ kind: 'none', summary: 'Ask you a question' }),
  async run({ question, options = [] }, context) {
    const { answer, text, reason } = await context.ask({ reason: question, options });
    if (answer === 'deny') throw new Declined(`The person gave no answer.${reason ? ` They said: ${reason}` : ''}`);
    return text || 'The person said yes, and nothing more.';
  },
});
