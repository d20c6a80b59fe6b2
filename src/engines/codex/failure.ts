import { httpFailure, ModelFailure } from '../../models/failure.ts';
import type { Connection } from '../../models/model.ts';
import { usesSignIn } from './config.ts';

/** What Codex's words for an error amount to. */
const STATUS: Record<string, number> = {
  unauthorized: 401,
  usageLimitExceeded: 429,
  rateLimitExceeded: 429,
  apiKeySpendLimitExceeded: 402,
  projectSpendLimitExceeded: 402,
  organizationSpendLimitExceeded: 402,
  contextWindowExceeded: 413,
  modelNotFound: 404,
  badRequest: 400,
  serverOverloaded: 503,
  internalServerError: 500,
};

export const signInAgain = ({ name }: Connection): string =>
  `Sign in with \`whelk connect model codex${name === 'codex' ? '' : ` --name ${name}`}\`.`;

/** Goes by the error's kind and status. Its text is searched, and never passed on. */
export function turnFailure(connection: Connection, info: unknown, message = ''): ModelFailure {
  const [kind = '', detail] = typeof info === 'string' ? [info] : (Object.entries(Object(info))[0] ?? []);
  const status =
    (Object.hasOwn(STATUS, kind) && STATUS[kind]) ||
    Number(Object(detail).httpStatusCode ?? /\bstatus:? (\d{3})\b/.exec(message)?.[1]);
  if (status === 401 && usesSignIn(connection)) {
    return new ModelFailure('key', `The ChatGPT sign-in has run out or was revoked. ${signInAgain(connection)}`);
  }
  if (status >= 400 && status < 600) return httpFailure(connection, status);
  if (/connection|stream/i.test(kind) || /stream disconnected|error sending request/.test(message)) {
    return new ModelFailure(
      'offline',
      'Codex could not reach its model, or the reply broke off. Check the connection and try again.',
    );
  }
  return new ModelFailure('refused', 'Codex did not complete the turn. Try again, or pick another model.');
}
