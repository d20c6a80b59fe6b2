import type { Store } from '../../store/store.ts';
import type { Tool } from '../tool.ts';

/** Without those that the person turned off. */
export function turnedOn(tools: readonly Tool[], store: Store): Tool[] {
  const off = new Set(store.settings.current().tools.off);
  return tools.filter((tool) => !off.has(tool.name));
}

export const forScripts = (tools: readonly Tool[]): Tool[] => tools.filter((tool) => !tool.directOnly);
