import type { Finding } from '../protocol/health.ts';
import { counted } from '../protocol/text.ts';
import { openSkills } from '../store/skills.ts';
import type { Check } from './checks.ts';

export const check: Check = async ({ store }) => {
  const { skills, problems } = await openSkills(store.home).list();
  const findings = problems.map((text): Finding => ({ name: 'Skills', status: 'problem', text }));
  if (skills.length > 0)
    findings.unshift({ name: 'Skills', status: 'ok', text: `${counted(skills.length, 'skill')} can be used.` });
  return findings;
};
