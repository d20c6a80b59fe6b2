import { Option } from 'commander';
import { Problem } from '../../protocol/problem.ts';
import { declarationFile, declareInFull } from '../../tools/catalogue/declarations.ts';
import { wholeServer } from '../../tools/catalogue/find-tools.ts';
import { answerSchemaOf, inputSchemaOf } from '../../tools/catalogue/schemas.ts';
import { plainLine } from '../../tools/catalogue/untrusted.ts';
import { forScripts, turnedOn } from '../../tools/catalogue/usable.ts';
import { SEPARATOR, serverPrefixes } from '../../tools/mcp/names.ts';
import type { Tool } from '../../tools/tool.ts';
import type { DefineCommand } from '../command.ts';
import { type Door, unlessStopped } from '../door.ts';
import { table } from '../terminal-text.ts';

const MAX_MATCHES = 10;
const MAX_LINE_CHARS = 90;

/** The tools that a script can call. A server that is missing from them is named on standard error. */
async function scriptTools(door: Door): Promise<Tool[]> {
  const { registry, store } = await door.whelk();
  const prefixes = serverPrefixes(Object.keys(store.settings.current().mcpServers)).values();
  for (const why of await Promise.all(prefixes.map((prefix) => registry.whyNot(prefix + SEPARATOR)))) {
    if (why && !door.signal.aborted) door.say(why);
  }
  return forScripts(turnedOn(await registry.list(), store));
}

async function matching(tools: readonly Tool[], query: string): Promise<Tool[]> {
  const whole = wholeServer(tools, query);
  if (whole.length > 0) return whole;
  const matches = (await import('../../tools/catalogue/search.ts')).toolSearch(tools)(query);
  if (matches.length === 0) throw new Problem(`No tool matches "${query}". To list them all: whelk tools`);
  return matches.slice(0, MAX_MATCHES);
}

const asJson = (tool: Tool): object => ({
  name: tool.name,
  description: tool.description,
  server: tool.service?.server,
  inputSchema: inputSchemaOf(tool),
  answerSchema: answerSchemaOf(tool),
  declaration: declareInFull(tool),
});

export const define: DefineCommand = (command, act) => {
  command
    .description('list the tools that a script can call, or search them')
    .argument('[query...]', 'what you want to do, in everyday words')
    .addOption(new Option('--dts', 'print TypeScript declarations for an editor').conflicts('json'))
    .option('--json', 'print one JSON line for each tool')
    // Taken so that one set of flags serves every command. The tools are the same in any folder.
    .addOption(new Option('--workspace <folder>').hideHelp())
    .action((words: string[], flags: { dts?: boolean; json?: boolean }) =>
      act(async (door) => {
        const [all, query] = [await unlessStopped(door, scriptTools(door)), words.join(' ')];
        const tools = query ? await matching(all, query) : all;
        if (flags.json) for (const tool of tools) door.printJson(asJson(tool));
        else if (flags.dts) door.print(declarationFile(tools));
        else if (query) door.print(tools.map(declareInFull).join('\n\n'));
        else door.print(table(tools.map(({ name, description }) => [name, plainLine(description, MAX_LINE_CHARS)])));
      }),
    );
};
