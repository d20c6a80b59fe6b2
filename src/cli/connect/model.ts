import { resolve } from 'node:path';
import { Argument, Option } from 'commander';
import type { Connected, Connecting, ModelPick, ProviderDraft } from '../../connect/model.ts';
import { USUAL_SERVERS } from '../../connect/model-local.ts';
import { UsageProblem } from '../../protocol/problem.ts';
import { PROVIDER_KINDS, type ProviderKind } from '../../protocol/provider-kinds.ts';
import type { DefineCommand } from '../command.ts';
import { commandName } from '../command-name.ts';
import type { Door } from '../door.ts';
import { readInput } from '../standard-input.ts';

const KINDS = [...PROVIDER_KINDS, ...USUAL_SERVERS.map(({ name }) => name)];

interface Flags
  extends Pick<ProviderDraft, 'name' | 'baseUrl' | 'program' | 'install'>,
    Pick<ModelPick, 'model' | 'tools'> {
  keyEnv?: string;
  keyStdin?: boolean;
  helper?: boolean;
  keepDefault?: boolean;
  remove?: string;
}

async function draftOf(
  door: Door,
  kind: string | undefined,
  flags: Flags,
): Promise<Partial<ProviderDraft> & ModelPick> {
  const usual = USUAL_SERVERS.find(({ name }) => name === kind);
  const { name = usual?.name, baseUrl = usual?.baseUrl, program, install, model, tools } = flags;
  return {
    ...{
      name,
      baseUrl,
      program: program && resolve(door.cwd, program),
      install,
      model,
      tools,
      apiKeyEnv: flags.keyEnv,
    },
    kind: usual ? 'openai-compatible' : (kind as ProviderKind | undefined),
    key: flags.keyStdin ? await readInput(door, 'the key') : undefined,
    use: flags.helper ? 'helper' : flags.keepDefault ? 'listed' : 'default',
  };
}

function report(door: Door, { model, tools }: Connected, use: ModelPick['use']): void {
  door.print(
    `${model} is ${{ default: 'your model', helper: 'your helper model', listed: 'ready to pick' }[use ?? 'default']}.`,
  );
  if (use === 'helper') return;
  if (!tools) door.say('It is not known to use tools, so it can only chat. If it can, connect it again with --tools.');
  door.say(`Try it: ${commandName(door)} ask ${use === 'listed' ? `--model ${model} ` : ''}"What is in this folder?"`);
}

async function connectDraft(
  door: Door,
  draft: Partial<ProviderDraft> & ModelPick,
  canAsk: boolean,
): Promise<Connected> {
  const { store } = await door.whelk();
  const connecting: Connecting = {
    signal: door.signal,
    onCode: ({ url, code }) =>
      door.say(`To sign in to ChatGPT, open ${url} and enter the code ${code}\nWaiting for you…`),
  };
  if (canAsk) {
    const { connectByQuestions } = await import('./model-questions.ts');
    const servers = store.settings.refresh().localServers ?? USUAL_SERVERS;
    return connectByQuestions(store, draft, connecting, { input: process.stdin, output: process.stderr, servers });
  }
  const { kind } = draft;
  if (!kind) throw new UsageProblem(`Say which kind to connect: ${KINDS.join(', ')}. Add --help to see the options.`);
  const { connectModel } = await import('../../connect/model.ts');
  return connectModel(store, { ...draft, kind }, connecting);
}

async function connect(door: Door, kind: string | undefined, flags: Flags): Promise<void> {
  if (flags.remove !== undefined) {
    const { disconnectModel } = await import('../../connect/model-remove.ts');
    return door.print(await disconnectModel((await door.whelk()).store, flags.remove, door.signal));
  }
  const draft = await draftOf(door, kind, flags);
  if (draft.install) door.say('Installing about 400 MB with npm…');
  report(door, await connectDraft(door, draft, door.interactive && !flags.keyStdin), draft.use);
}

export const define: DefineCommand = (command, act) => {
  command
    .description('an API key, a model on this computer, ChatGPT through Codex, or Claude Code')
    .addArgument(new Argument('[kind]').choices(KINDS))
    .option('--model <name>', 'the model, as its provider knows it')
    .option('--name <name>', 'what to call the provider (default: its kind)')
    .option('--base-url <address>', 'the address of its API')
    .option('--key-stdin', 'read the key from standard input, and seal it')
    .addOption(new Option('--key-env <variable>', 'take the key from this variable each time').conflicts('keyStdin'))
    .option('--tools', 'the model can use tools, whatever its provider says')
    .option('--no-tools', 'the model only chats')
    .option('--helper', 'make it the helper model, for Extract and second looks')
    .option('--keep-default', 'add it, and leave the default model as it is')
    .option('--program <path>', 'your own codex program, or the folder of your own Claude Agent SDK')
    .addOption(new Option('--install', "install Codex or the Claude Agent SDK into Whelk's home").conflicts('program'))
    .option('--remove <name>', 'remove a provider with its key or sign-in')
    .action((kind: string | undefined, flags: Flags) => act((door) => connect(door, kind, flags)));
};
