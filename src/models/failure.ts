import { codeOf, Problem } from '../protocol/problem.ts';
import { shorten } from '../protocol/text.ts';
import { type Connection, silenceSeconds } from './model.ts';

const QUOTED_CHARS = 300;
/** A longer wait ends the turn, so that the person or their fallback can act. */
export const MAX_RETRY_WAIT_MS = 60_000;

/** `offline` and `limit` are the two for which a fallback may step in. */
export type FailureKind = 'key' | 'limit' | 'offline' | 'context' | 'refused';

/** A model did not answer. The message says what to do, and holds no key. */
export class ModelFailure extends Problem {
  readonly kind: FailureKind;
  /** Set if asking again may help: the wait that the provider asked for, or 0. */
  readonly retryAfterMs: number | undefined;

  constructor(kind: FailureKind, message: string, retryAfterMs?: number) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

const TOO_LONG =
  /context.(length|window|size)|prompt is too long|input token count|too many (input )?tokens|maximum.{0,30}tokens.{0,30}exceed/i;
const OUT_OF_CREDIT = /insufficient_quota|credit balance|exceeded your current quota/i;
const BAD_KEY = /api.key.{0,10}(not valid|invalid|expired)/i;

function quote(said: string, { key }: Connection): string {
  const text = (key ? said.replaceAll(key, '[key]') : said).replace(/\s+/g, ' ').trim();
  return text ? ` It said: "${shorten(text, QUOTED_CHARS)}"` : '';
}

function retryAfterMs(header: string | null | undefined): number {
  const wait = header && /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header ?? '') - Date.now();
  return Math.max(wait || 0, 0);
}

function keyRefused({ name, provider, key }: Connection): ModelFailure {
  const fix = provider.apiKeyEnv
    ? `Check the variable ${provider.apiKeyEnv}.`
    : 'Give it one that works with `whelk connect model`.';
  const what = key === undefined ? 'needs a key.' : 'refused the key, which may be mistyped or revoked.';
  return new ModelFailure('key', `"${name}" ${what} ${fix}`);
}

export function silent(connection: Connection): ModelFailure {
  return new ModelFailure(
    'offline',
    `"${connection.name}" sent nothing for ${silenceSeconds(connection)} s. Try again, or raise its "timeoutSeconds" in the settings.`,
  );
}

export function brokenOff({ name }: Connection): ModelFailure {
  return new ModelFailure('offline', `The reply from "${name}" broke off. Check the connection and try again.`, 0);
}

export function retryNotice(model: string, isLimited: boolean, waitMs?: number): string {
  const when = waitMs === undefined ? '' : ` in ${Math.ceil(waitMs / 1000)} s`;
  return `${model} ${isLimited ? 'is at its rate limit' : 'did not finish its reply'}. Trying again${when}.`;
}

/** For an HTTP error. `said` is the provider's own message. */
export function httpFailure(
  connection: Connection,
  status: number,
  said = '',
  retryAfter?: string | null,
): ModelFailure {
  const name = `"${connection.name}"`;
  const fail = (kind: FailureKind, text: string, waitMs?: number): ModelFailure =>
    new ModelFailure(kind, `${text}${quote(said, connection)}`, waitMs);
  // A refusal of a key often repeats part of it, so it is never quoted.
  if (status === 401 || (status === 403 && /key|token/i.test(said)) || BAD_KEY.test(said))
    return keyRefused(connection);
  if (status === 402 || (OUT_OF_CREDIT.test(said) && !retryAfter)) {
    return fail('limit', `${name} is out of credit or quota. Check your plan there, or pick another model.`);
  }
  if (status === 429) {
    const waitMs = retryAfterMs(retryAfter);
    const when = waitMs > 0 ? `in ${Math.ceil(waitMs / 1000)} s` : 'in a while';
    return fail('limit', `${name} is at its rate limit. Try again ${when}, or pick another model.`, waitMs);
  }
  if (status === 413 || TOO_LONG.test(said)) {
    return fail(
      'context',
      `That is more than the model at ${name} can read at once. Send less, or pick a larger model.`,
    );
  }
  if (status >= 500 || status === 408) {
    return fail(
      'offline',
      `${name} is having trouble (HTTP ${status}). Try again in a while.`,
      retryAfterMs(retryAfter),
    );
  }
  const check = status === 404 ? "the model's name and the provider's address" : 'that the model is right for this';
  return fail('refused', `${name} refused the request (HTTP ${status}). Check ${check}.`);
}

function* causes(error: unknown): Generator<unknown> {
  for (let cause = error; cause; cause = (cause as Error).cause) yield cause;
}

/** For whatever a provider's client, or `fetch`, threw or streamed. */
export function asFailure(connection: Connection, error: unknown): ModelFailure {
  const chain = [...causes(error)];
  const ours = chain.find((cause) => cause instanceof ModelFailure);
  if (ours) return ours;
  const { statusCode, message, responseHeaders } = Object(error) as {
    statusCode?: number;
    message?: unknown;
    responseHeaders?: Record<string, string>;
  };
  const said = typeof message === 'string' ? message : '';
  if (statusCode && statusCode >= 300)
    return httpFailure(connection, statusCode, said, responseHeaders?.['retry-after']);
  const code = chain
    .map(codeOf)
    .find((one) => /REFUSED|NOTFOUND|UNREACH|EAI_|CONNECT_TIMEOUT|CERT|SSL/.test(one ?? ''));
  if (code || chain.some((cause) => (cause as Error).message === 'bad port')) {
    const { name, provider } = connection;
    const where = provider.baseUrl ? ` at ${new URL(provider.baseUrl).origin}` : '';
    return new ModelFailure(
      'offline',
      `Whelk cannot reach "${name}"${where} (${code ?? 'bad port'}). Check that it is running, and your connection.`,
    );
  }
  // An error that the server put into its stream is a plain object, where one of the connection is an `Error`.
  return error instanceof Error || !said ? brokenOff(connection) : httpFailure(connection, 500, said);
}
