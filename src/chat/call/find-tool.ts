import { nearest } from '../../protocol/nearest.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Registry } from '../../tools/registry.ts';
import type { Tool } from '../../tools/tool.ts';

async function noSuchTool(registry: Registry, name: string, inScript: boolean): Promise<never> {
  const why = await registry.whyNot(name);
  if (why !== undefined) throw new Problem(`${name} is not available. ${why}`);
  const tools = (await registry.list()).filter((tool) => !(inScript && tool.directOnly));
  const names = tools.map((tool) => tool.name);
  const meant = nearest(name, inScript ? names : [...names, 'run_script']);
  const builtIn = tools.filter((tool) => !tool.service).map((tool) => tool.name);
  throw new Problem(
    `There is no tool named ${name}. ${meant ? `Did you mean ${meant}?` : `There are ${builtIn.join(', ')}.`}`,
  );
}

function usable(tool: Tool, inScript: boolean): Tool {
  if (inScript && tool.directOnly)
    throw new Problem(`A script cannot call ${tool.name}. Call it directly, outside the script.`);
  return tool;
}

/** The tool of that name, or a `Problem` that says what to call instead. */
export function findTool(registry: Registry, name: string, inScript: boolean): Tool | Promise<Tool> {
  if (name === 'run_script') throw new Problem('A script cannot call run_script. Put the work in this script.');
  const found = registry.find(name);
  if (!(found instanceof Promise)) return usable(found, inScript);
  return found.then((tool) => (tool ? usable(tool, inScript) : noSuchTool(registry, name, inScript)));
}
