import { Problem } from '../../protocol/problem.ts';
import type { McpServer } from '../../protocol/settings/mcp.ts';
import type { Store } from '../../store/store.ts';

/** `${NAME}`, `${NAME:-default}`, `${env:NAME}` or `${sealed:NAME}`. */
export const REFERENCE = /\$\{(?:sealed:([^}]+)|(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?)\}/g;

export const SECRET_NAME = /key|token|secret|pass|auth|credential|cookie|header|_pat$/i;

const MIN_SECRET_CHARS = 8;
const SCHEME = /^(?:Bearer|Basic) /;

/** A server can name only its own sealed values. */
export const secretName = (server: string, key: string): string => `mcp/${encodeURIComponent(server)}/${key}`;

/** A server's settings with every reference filled in. */
export interface Filled extends McpServer {
  /** Takes what was filled in, and what else may be a key, out of a text. */
  hide(text: string): string;
}

export async function fillIn(store: Store, name: string, server: McpServer): Promise<Filled> {
  const secrets = new Set<string>();

  async function fill(text: string): Promise<string> {
    const values = new Map<string, string>();
    for (const [reference, sealed, variable = '', fallback] of text.matchAll(REFERENCE)) {
      const value = sealed ? await store.secrets.get(secretName(name, sealed)) : (store.env[variable] ?? fallback);
      if (value === undefined) {
        throw new Problem(
          sealed ? `its ${sealed} is not sealed on this computer` : `the variable ${variable} is not set`,
        );
      }
      values.set(reference, value);
      secrets.add(value.replace(SCHEME, ''));
    }
    return text.replace(REFERENCE, (reference) => values.get(reference) ?? '');
  }
  const optional = async (text?: string): Promise<string | undefined> => text && fill(text);
  const each = async (record: Record<string, string>): Promise<Record<string, string>> =>
    Object.fromEntries(await Promise.all(Object.entries(record).map(async ([key, text]) => [key, await fill(text)])));

  const [env, headers] = [await each(server.env), await each(server.headers)];
  for (const [key, value] of Object.entries({ ...env, ...headers })) {
    if (SECRET_NAME.test(key)) secrets.add(value.replace(SCHEME, ''));
  }
  return {
    ...server,
    env,
    headers,
    command: await optional(server.command),
    args: await Promise.all(server.args.map(fill)),
    cwd: await optional(server.cwd),
    url: await optional(server.url),
    oauth: server.oauth && { ...server.oauth, clientSecret: await optional(server.oauth.clientSecret) },
    hide: (text) =>
      [...secrets]
        .filter((secret) => secret.length >= MIN_SECRET_CHARS)
        .reduce((shown, secret) => shown.replaceAll(secret, '[hidden]'), text),
  };
}
