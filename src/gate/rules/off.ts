import { type Rule, refuse } from '../rule.ts';

export const off: Rule = ({ tool }, { toolsOff }) =>
  toolsOff.includes(tool) ? refuse(`You turned ${tool} off in Settings.`) : undefined;
