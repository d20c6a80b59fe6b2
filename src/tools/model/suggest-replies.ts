import * as z from 'zod';
import { defineTool } from '../tool.ts';

export const suggestReplies = defineTool({
  name: 'suggest_replies',
  description: 'Offer the person short next messages.',
  label: 'Suggested replies',
  about: 'Suggest what you might say next',
  directOnly: true,
  input: z.object({ replies: z.array(z.string().max(120)).max(4) }),
  answer: z.string(),
  example: { replies: ['Do the same for 2025'] },
  effect: () => ({ kind: 'none', summary: 'Suggest replies' }),
  run({ replies }, { emit, turn }) {
    emit({ type: 'replies.suggested', turn, replies });
    return 'Shown.';
  },
});
