import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Connection } from '../../models/model.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Store } from '../../store/store.ts';
import { usesSignIn } from './config.ts';
import { AUTH_FILE, signIns } from './sealed.ts';
import { type Codex, withCodex } from './server.ts';
import { Refused, read } from './transport.ts';

/** No setting and no variable can change where the person is sent to sign in. */
const SIGN_IN_ORIGIN = 'https://auth.openai.com';
const SIGN_IN_TIMEOUT_MS = 15 * 60_000;

const Started = z.object({ verificationUrl: z.string(), userCode: z.string().regex(/^[\w -]{1,32}$/) });
const Models = z.object({ data: z.array(z.object({ model: z.string(), isDefault: z.boolean() })) });

export interface SignInCode {
  url: string;
  code: string;
}

const notSignedIn = (): Problem =>
  new Problem(
    "The sign-in did not go through. Check your connection, and that ChatGPT's security settings allow a device code for Codex. Then try again.",
  );

async function signIn(codex: Codex, onCode: (code: SignInCode) => void): Promise<void> {
  const started = await codex.request('account/login/start', { type: 'chatgptDeviceCode' }, Started).catch((error) => {
    throw error instanceof Refused ? notSignedIn() : error;
  });
  const page = URL.parse(started.verificationUrl);
  if (page?.origin !== SIGN_IN_ORIGIN || page.username || page.password) {
    throw new Problem(
      `Codex gave a sign-in page that is not on ${SIGN_IN_ORIGIN}, so Whelk does not show it. Install OpenAI's own with \`whelk connect model codex --install\`.`,
    );
  }
  onCode({ url: page.href, code: started.userCode });
  using _timer = setTimeout(() => codex.fail(notSignedIn()), SIGN_IN_TIMEOUT_MS);
  for (;;) {
    const { method, params } = await codex.next();
    if (method !== 'account/login/completed') continue;
    if (read(z.object({ success: z.boolean() }), params).success) return;
    throw notSignedIn();
  }
}

/** Signs in afresh, if the connection needs that, and gives Codex's models with its default first. Spends no tokens. */
export function connectCodex(
  store: Store,
  connection: Connection,
  { signal, onCode }: { signal: AbortSignal; onCode(code: SignInCode): void },
): Promise<string[]> {
  return withCodex(store, connection, { signal, empty: true }, async (codex) => {
    if (usesSignIn(connection)) {
      await signIn(codex, onCode);
      const { account } = await codex.request('account/read', {}, z.object({ account: z.object({}).nullable() }));
      if (!account) throw notSignedIn();
    }
    const { data } = await codex.request('model/list', {}, Models);
    return data.toSorted((a, b) => Number(b.isDefault) - Number(a.isDefault)).map(({ model }) => model);
  });
}

/** Forgets the sign-in in any case. Gives false if Codex could not be asked to revoke it as well. */
export async function signOut(store: Store, connection: Connection, signal: AbortSignal): Promise<boolean> {
  try {
    await withCodex(store, connection, { signal }, async (codex) => {
      await codex.request('account/logout', undefined, z.unknown());
      rmSync(join(codex.home, AUTH_FILE), { force: true });
    });
    return true;
  } catch (error) {
    if (error instanceof Problem) return false;
    throw error;
  } finally {
    await signIns(store).delete(connection.name);
  }
}
