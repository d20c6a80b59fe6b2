import { loadEngine } from '../../engines/engines.ts';
import { withListedFacts } from '../../models/catalog.ts';
import { ModelFailure } from '../../models/failure.ts';
import { type Model, openModel } from '../../models/model.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Store } from '../../store/store.ts';

/** Sends nothing. Throws a `UsageProblem` if the model's provider, key, program or sign-in is missing. */
export async function readyModel(store: Store, id: string): Promise<Model> {
  const model = await openModel(store, id);
  await (await loadEngine(model.connection.provider.kind)).check?.(store, model);
  return model;
}

interface Fallbacks {
  store: Store;
  signal: AbortSignal;
  notice(text: string): void;
}

async function standIn({ store, signal, notice }: Fallbacks, chosen: Model, id: string): Promise<Model | undefined> {
  try {
    const model = await withListedFacts(await readyModel(store, id), signal);
    const lacks = (['tools', 'images'] as const).find((ability) => chosen.facts[ability] && !model.facts[ability]);
    if (!lacks) return model;
    notice(`The fallback ${id} is passed over: it is not known to take ${lacks}, as ${chosen.id} does.`);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    notice(`The fallback ${id} is passed over. ${error.message}`);
  }
  return undefined;
}

/** Runs `work` with the chosen model and, while that is offline or at its limit, with the person's own fallbacks. */
export async function withFallbacks(
  from: Fallbacks,
  chosen: Model,
  work: (model: Model) => Promise<void>,
): Promise<void> {
  const untried = [...new Set(from.store.settings.current().fallbacks)].filter((id) => id !== chosen.id);
  for (let model = chosen; ; ) {
    try {
      return await work(model);
    } catch (error) {
      from.signal.throwIfAborted();
      if (!(error instanceof ModelFailure) || (error.kind !== 'offline' && error.kind !== 'limit')) throw error;
      let next: Model | undefined;
      while (!next && untried.length > 0) next = await standIn(from, chosen, untried.shift() as string);
      if (!next) throw error;
      const why = error.kind === 'limit' ? 'is at its limit' : 'does not answer';
      from.notice(`${model.id} ${why}, so your fallback ${next.id} takes over for this turn.`);
      model = next;
    }
  }
}
