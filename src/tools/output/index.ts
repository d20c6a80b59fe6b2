import * as z from 'zod';
import { outcomeText } from '../../protocol/outcome.ts';
import { Problem } from '../../protocol/problem.ts';
import { cut } from '../../protocol/text.ts';
import { defineTool } from '../tool.ts';
import type { OpenToolkit } from '../toolkit.ts';

const PAGE_CHARS = 20_000;

export const open: OpenToolkit = (store) => {
  const readOutput = defineTool({
    name: 'read_output',
    description: "Page through a run's cut output.",
    label: "Read a script's output",
    about: 'Read the rest of a script’s long output',
    input: z.object({ run: z.string(), offset: z.number().int().min(0).default(0) }),
    answer: z.string(),
    example: { run: 'r2345678abc', offset: 20_000 },
    directOnly: true,
    effect: ({ run }) => ({ kind: 'none', summary: `Read the output of run ${run}` }),
    run({ run, offset }, { chat }) {
      // Another chat's output would arrive without the marks of what that chat read.
      const entry = store.runs.get(run)?.chat === chat ? store.journal.get(`${run}#output`) : undefined;
      if (!entry) throw new Problem(`This chat has no cut output of a run ${run}.`);
      const whole = outcomeText(entry.outcome);
      if (offset >= whole.length) throw new Problem(`The output has only ${whole.length} characters.`);
      const room = cut(whole.slice(offset), PAGE_CHARS);
      if (offset + room.length === whole.length) return room;
      const page = room.includes('\n') ? room.slice(0, room.lastIndexOf('\n') + 1) : room;
      const next = offset + page.length;
      return `${page}\n… ${whole.length - next} more characters not shown. The next offset is ${next}.`;
    },
  });
  return { list: () => [readOutput] };
};
