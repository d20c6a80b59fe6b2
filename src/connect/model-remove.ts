import { signOut } from '../engines/codex/account.ts';
import { signIns } from '../engines/codex/sealed.ts';
import { secretName } from '../models/model.ts';
import { NotFound } from '../protocol/problem.ts';
import type { Store } from '../store/store.ts';

/** Removes a provider with its key, its sign-in and every use of its models. Gives what to tell the person. */
export async function disconnectModel(store: Store, name: string, signal: AbortSignal): Promise<string> {
  const settings = store.settings.refresh();
  const isSignedIn =
    (await signIns(store)
      .get(name)
      .catch(() => '')) !== undefined;
  // A set-up that was given up after the sign-in leaves that with no provider.
  const provider = Object.hasOwn(settings.providers, name) ? settings.providers[name] : undefined;
  if (!provider && !isSignedIn) {
    const names = Object.keys(settings.providers).join(', ');
    throw new NotFound(`There is no provider called "${name}". You have ${names || 'none'}.`);
  }
  const own = { name, provider: { kind: 'codex' as const, program: provider?.program, models: {} }, key: undefined };
  const isRevoked = !isSignedIn || (await signOut(store, own, signal));
  await store.secrets.delete(secretName(name));

  const isIts = (id: string | undefined): boolean => id?.startsWith(`${name}/`) === true;
  for (const key of ['model', 'helperModel'] as const) if (isIts(settings[key])) store.settings.set([key], undefined);
  if (settings.fallbacks.some(isIts))
    store.settings.set(
      ['fallbacks'],
      settings.fallbacks.filter((id) => !isIts(id)),
    );
  if (provider) store.settings.set(['providers', name], undefined);
  return `Removed "${name}".${isRevoked ? '' : " Codex could not sign out, so end that session in ChatGPT's settings."}`;
}
