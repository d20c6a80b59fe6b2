import * as z from 'zod';
import { shorten } from '../../protocol/text.ts';
import type { Skill, Skills } from '../../store/skills.ts';
import { defineTool, type Tool } from '../tool.ts';

const DESCRIPTION_CHARS = 300;

const lineOf = ({ name, description }: Skill): string =>
  `- ${name}: ${shorten(description.replace(/\s+/g, ' '), DESCRIPTION_CHARS)}`;

export function useSkill(skills: Skills, offered: readonly Skill[]): Tool {
  return defineTool({
    name: 'use_skill',
    label: 'Loaded a skill',
    about: 'Follow the instructions of one of your skills',
    description: [
      'Load the instructions of a skill before a job that it covers. Until the turn ends, a change by a tool outside its allowedTools asks the person.',
      ...offered.map(lineOf),
    ].join('\n'),
    input: z.object({
      name: z.string(),
      file: z.string().optional().describe("One of the skill's files, to read in place of its instructions."),
    }),
    answer: z.object({
      name: z.string(),
      text: z.string(),
      allowedTools: z.array(z.string()).nullable(),
      files: z.array(z.string()),
    }),
    example: { name: offered[0]?.name ?? 'invoices' },
    effect: ({ name }) => ({
      kind: 'none',
      summary: `Load the skill ${name}`,
      brings: { marks: [], source: `the skill ${name}` },
    }),
    async run({ name, file }) {
      const skill = await skills.load(name);
      const text = file === undefined ? skill.text : skills.readFile(skill, file);
      return { name: skill.name, text, allowedTools: skill.allowedTools, files: skills.filesOf(skill) };
    },
  });
}
