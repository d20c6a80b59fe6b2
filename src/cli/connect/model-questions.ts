import type { Readable, Writable } from 'node:stream';
import { autocomplete, confirm, log, password, select, text } from '@clack/prompts';
import {
  type Connected,
  type Connecting,
  choicesOf,
  defaultName,
  learnFacts,
  type ModelPick,
  type ProviderDraft,
  type Reached,
  reachProvider,
  saveModel,
} from '../../connect/model.ts';
import { findLocalServers, type LocalServer } from '../../connect/model-local.ts';
import { findProgram, PROGRAMS } from '../../engines/programs.ts';
import { isApiKind, PROVIDERS } from '../../protocol/provider-kinds.ts';
import { Provider } from '../../protocol/settings/models.ts';
import { counted } from '../../protocol/text.ts';
import type { Store } from '../../store/store.ts';
import { Stopped } from '../door.ts';
import { given } from '../prompts.ts';
import { oneLine } from '../terminal-text.ts';

interface Terminal {
  input: Readable;
  output: Writable;
}

async function askKind(servers: readonly LocalServer[], forHelper: boolean, at: Terminal): Promise<ProviderDraft> {
  const running = (await findLocalServers(servers)).map(({ name, title, baseUrl, models }) => ({
    value: { kind: 'openai-compatible', name, baseUrl },
    label: title,
    hint: `running on this computer, with ${counted(models.length, 'model')}`,
  }));
  const kinds = Object.entries(PROVIDERS)
    .filter(([kind]) => !forHelper || isApiKind(kind))
    .map(([kind, { title, about }]) => ({ value: { kind }, label: title, hint: about }));
  const options = [...running, ...kinds];
  return (await given(
    select<{ kind: string }>({ message: 'Which model do you want to use?', options, ...at }),
  )) as ProviderDraft;
}

function askAddress(at: Terminal): Promise<string> {
  const validate = (typed = ''): string | undefined =>
    Provider.shape.baseUrl.safeParse(typed).success
      ? undefined
      : 'Give an address that starts with http:// or https://.';
  return given(
    text({ message: 'The address of its API', placeholder: 'https://openrouter.ai/api/v1', validate, ...at }),
  );
}

async function askKey(
  store: Store,
  { kind, name = defaultName(kind), baseUrl }: ProviderDraft,
  at: Terminal,
): Promise<string | undefined> {
  const before = store.settings.current().providers[name];
  const without =
    (before?.kind === kind && before.baseUrl === baseUrl && 'to leave it as it is') ||
    (kind === 'claude-code' && "to use Claude Code's own sign-in") ||
    (kind === 'openai-compatible' && 'if it needs none');
  const validate = (typed = ''): string | undefined => (typed.trim() || without ? undefined : 'Paste the key.');
  const message = `The API key${without ? ` (press Enter ${without})` : ''}`;
  return (await given(password({ message, validate, ...at })))?.trim() || undefined;
}

async function askDraft(store: Store, start: ProviderDraft, isLocal: boolean, at: Terminal): Promise<ProviderDraft> {
  const draft = { ...start };
  const { kind } = draft;
  if (kind === 'openai-compatible') draft.baseUrl ??= await askAddress(at);
  if (kind !== 'codex' && !isLocal && !draft.apiKeyEnv) draft.key = await askKey(store, draft, at);
  if (isApiKind(kind) || draft.install || draft.program) return draft;
  if (findProgram(store, kind, store.settings.current().providers[draft.name ?? kind] ?? {})) return draft;
  const message = `Whelk needs ${PROGRAMS[kind].title}, which is about 400 MB. Install it into Whelk's home?`;
  if (!(await given(confirm({ message, ...at })))) throw new Stopped('Nothing was installed.');
  log.step('Installing…', at);
  return { ...draft, install: true };
}

async function askPick(reached: Reached, pick: ModelPick, signal: AbortSignal, at: Terminal): Promise<ModelPick> {
  const options = choicesOf(reached).map((value) => ({ value, label: oneLine(value) }));
  const validate = (typed: unknown): string | undefined => (typed ? undefined : 'Name a model.');
  const model =
    pick.model ??
    (await given(
      options.length > 0
        ? autocomplete({ message: 'Which model?', options, maxItems: 10, validate, ...at })
        : text({ message: "The model's name", validate, ...at }),
    ));
  if (pick.use === 'helper' || (pick.tools ?? (await learnFacts(reached, model, signal)).tools) !== undefined) {
    return { ...pick, model };
  }
  const message = `Can ${oneLine(model)} call tools? Its server does not say. Without them it can only chat.`;
  return { ...pick, model, tools: await given(confirm({ message, ...at })) };
}

/** Asks for what the flags left open. `servers` are the addresses to look at. */
export async function connectByQuestions(
  store: Store,
  flags: Partial<ProviderDraft> & ModelPick,
  connecting: Connecting,
  { servers, ...terminal }: Terminal & { servers: readonly LocalServer[] },
): Promise<Connected> {
  const { signal } = connecting;
  const at = { ...terminal, signal };
  const picked: ProviderDraft = flags.kind ? { kind: flags.kind } : await askKind(servers, flags.use === 'helper', at);
  const start = { ...flags, ...picked, name: flags.name ?? picked.name };
  const isLocal = servers.some(({ baseUrl }) => baseUrl === start.baseUrl);
  const reached = await reachProvider(store, await askDraft(store, start, isLocal, at), connecting);
  return saveModel(store, reached, await askPick(reached, flags, signal, at), signal);
}
