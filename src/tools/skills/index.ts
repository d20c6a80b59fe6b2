import { openSkills } from '../../store/skills.ts';
import type { Tool } from '../tool.ts';
import type { OpenToolkit } from '../toolkit.ts';
import { useSkill } from './use-skill.ts';

export const open: OpenToolkit = (store) => {
  const skills = openSkills(store.home);

  async function list(): Promise<Tool[]> {
    const offered = (await skills.list()).skills;
    return offered.length === 0 ? [] : [useSkill(skills, offered)];
  }

  return {
    list,
    find: async (name) => (name === 'use_skill' ? (await list())[0] : undefined),
    async whyNot(name) {
      if (name !== 'use_skill') return undefined;
      const { problems } = await skills.list();
      return [`There are no skills. Each is a folder with a SKILL.md, in ${skills.folder}.`, ...problems].join(' ');
    },
  };
};
