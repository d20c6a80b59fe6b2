import { isOff } from '../../protocol/tools-off.ts';
import type { Store } from '../../store/store.ts';
import type { Tool } from '../tool.ts';

/** Without those that the person turned off. */
export function turnedOn(tools: readonly Tool[], store: Store): Tool[] {
  const { off } = store.settings.current().tools;
  return tools.filter((tool) => !isOff(off, tool.name));
}

export const forScripts = (tools: readonly Tool[]): Tool[] => tools.filter((tool) => !tool.directOnly);
