import { signOut } from '../engines/codex/account.ts';
import { signIns } from '../engines/codex/sealed.ts';
import { secretName, splitModelId } from '../models/model.ts';
import type { Store } from '../store/store.ts';

/** Removes a provider with its key, its sign-in and every use of its models. Gives what to tell the person. */
export async function disconnectModel(store: Store, name: string, signal: AbortSignal): Promise<string> {
  const settings = store.settings.refresh();
  const isSignedIn =
    (await signIns(store)
      .get(name)
      .catch(() => '')) !== undefined;
  // A set-up that was given up after the sign-in leaves that with no provider.
  const { program } = (isSignedIn ? settings.providers[name] : splitModelId(settings, `${name}/any`).provider) ?? {};
  const own = { name, provider: { kind: 'codex' as const, program, models: {} }, key: undefined };
  const isRevoked = !isSignedIn || (await signOut(store, own, signal));
  await store.secrets.delete(secretName(name));

  const isIts = (id: string | undefined): boolean => id?.startsWith(`${name}/`) === true;
  for (const key of ['model', 'helperModel'] as const) if (isIts(settings[key])) store.settings.set([key], undefined);
  if (settings.fallbacks.some(isIts))
    store.settings.set(
      ['fallbacks'],
      settings.fallbacks.filter((id) => !isIts(id)),
    );
  if (Object.hasOwn(settings.providers, name)) store.settings.set(['providers', name], undefined);
  return `Removed "${name}".${isRevoked ? '' : " Codex could not sign out, so end that session in ChatGPT's settings."}`;
}
