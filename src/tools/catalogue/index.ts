import type { OpenToolkit } from '../toolkit.ts';
import { findTools } from './find-tools.ts';
import { forScripts, turnedOn } from './usable.ts';

export const open: OpenToolkit = (store, allTools) => {
  const tools = [findTools(async () => forScripts(turnedOn(await allTools(), store)))];
  return { list: () => tools };
};
