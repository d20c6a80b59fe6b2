import type { Context } from 'hono';
import type { Route } from '../protocol/api-route.ts';
import { isRecord } from '../protocol/json.ts';
import { PASS } from '../protocol/pass.ts';
import { UsageProblem } from '../protocol/problem.ts';
import { shorten } from '../protocol/text.ts';

const BODY_BYTES = 1024 * 1024;
const MISTAKE_CHARS = 300;

export class TooLarge extends UsageProblem {}

/** A GET or a DELETE takes its input in the query. */
export const hasBody = (method: string): boolean => method !== 'GET' && method !== 'DELETE';

async function textOf({ req }: Context): Promise<string> {
  const pieces: Uint8Array[] = [];
  let bytes = 0;
  // Cancelling would close the connection before the answer is on it.
  for await (const piece of req.raw.body?.values({ preventCancel: true }) ?? []) {
    bytes += piece.length;
    if (bytes > BODY_BYTES) throw new TooLarge('That is more than the 1 MB that one request may hold.');
    pieces.push(piece);
  }
  return new TextDecoder().decode(Buffer.concat(pieces));
}

async function bodyOf(context: Context): Promise<Record<string, unknown>> {
  const isJson = context.req.header('content-type')?.startsWith('application/json');
  try {
    const body: unknown = isJson && JSON.parse((await textOf(context)) || '{}');
    if (isRecord(body)) return body;
  } catch (error) {
    if (error instanceof TooLarge) throw error;
  }
  throw new UsageProblem('The body must be a JSON object, sent as application/json.');
}

/** The request's checked input. Throws a `UsageProblem` that names the first mistake. */
export async function inputOf(context: Context, { input }: Route): Promise<unknown> {
  const { [PASS]: _, ...query } = context.req.query();
  const rest = hasBody(context.req.method) ? await bodyOf(context) : query;
  const { data, error } = input.safeParse({ ...rest, ...context.req.param() });
  const [mistake] = error?.issues ?? [];
  if (!mistake) return data;
  const where = mistake.path.length > 0 ? `${mistake.path.join('.')}: ` : '';
  throw new UsageProblem(`${shorten(where + mistake.message, MISTAKE_CHARS)}.`);
}
