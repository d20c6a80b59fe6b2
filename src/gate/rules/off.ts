import { isOff } from '../../protocol/tools-off.ts';
import { type Rule, refuse } from '../rule.ts';

export const off: Rule = ({ tool }, { toolsOff }) =>
  isOff(toolsOff, tool) ? refuse(`You turned ${tool} off in Settings.`) : undefined;
