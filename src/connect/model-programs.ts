import { needSdk } from '../engines/claude/sdk.ts';
import { connectCodex, type SignInCode } from '../engines/codex/account.ts';
import { installProgram, type ProgramKind } from '../engines/programs.ts';
import { fetchCatalog } from '../models/catalog.ts';
import type { Connection } from '../models/model.ts';
import { UsageProblem } from '../protocol/problem.ts';
import type { Store } from '../store/store.ts';

export type { SignInCode };

/** Claude Code takes each for its latest model of that name. */
const CLAUDE_ALIASES = ['sonnet', 'opus', 'haiku'];

function nowhereToShow(): never {
  throw new UsageProblem('Signing in to ChatGPT needs a code to be shown. Run `whelk connect model codex`.');
}

/** Makes Codex or Claude Code ready, and gives its models with the default first. */
export async function reachProgram(
  store: Store,
  connection: Connection,
  options: { signal: AbortSignal; install: boolean; onCode?(code: SignInCode): void },
): Promise<string[]> {
  const { signal, install, onCode = nowhereToShow } = options;
  const { provider, key } = connection;
  if (install) await installProgram(store, provider.kind as ProgramKind, signal);
  if (provider.kind === 'claude-code') needSdk(store, connection);
  if (key !== undefined) await tryKey(connection, signal);
  return provider.kind === 'codex' ? connectCodex(store, connection, { signal, onCode }) : CLAUDE_ALIASES;
}

/** Asks the API that the program will use for its list of models, which costs nothing. */
async function tryKey({ provider, ...connection }: Connection, signal: AbortSignal): Promise<void> {
  const api =
    provider.kind === 'codex'
      ? { kind: 'openai' as const }
      : { kind: 'anthropic' as const, baseUrl: provider.baseUrl?.replace(/(\/v1)?\/*$/, '/v1') };
  await fetchCatalog({ ...connection, provider: { ...provider, ...api } }, signal);
}
