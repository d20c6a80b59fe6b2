import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  type Transport,
} from '@modelcontextprotocol/client';
import { codeOf, messageOf, Problem } from '../../protocol/problem.ts';
import { plainLine } from '../catalogue/untrusted.ts';
import { Failure } from './failure.ts';
import { STREAM_ENDED } from './http.ts';
import { needsSignIn } from './oauth.ts';
import { ProgramTransport } from './stdio.ts';
import type { Filled } from './values.ts';

const MAX_SAID_CHARS = 600;
const NEVER_SENT = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SSL/;

function systemCode(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return systemCode(error.cause) ?? (error instanceof SdkError ? undefined : codeOf(error));
}

function refusal({ status }: SdkHttpError, transport: Transport | undefined, said: string): Failure {
  if (status === 401 || status === 403) return Failure.of(`it refused the key or sign-in (HTTP ${status})`, { said });
  const expired = transport?.sessionId !== undefined && (status === 404 || (status === 400 && /session/i.test(said)));
  return Failure.of(`it answered with HTTP ${status}`, { said, expired, mayHaveRun: status >= 500 });
}

/** Any error of a connection, in plain words. */
export function explain(error: unknown, server: Filled, transport: Transport | undefined): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof Problem) return Failure.of(error.message);
  const quoted = (text: string): string => plainLine(server.hide(text), MAX_SAID_CHARS);
  const said = quoted(messageOf(error));
  if (error instanceof InsufficientScopeError) {
    return needsSignIn({ scope: error.requiredScope, resourceMetadataUrl: error.resourceMetadataUrl });
  }
  if (error instanceof SdkHttpError) return refusal(error, transport, said);
  if (error instanceof ProtocolError && error.code !== STREAM_ENDED) return Failure.of('it gave an error', { said });
  if (transport instanceof ProgramTransport && transport.ending) {
    const lines = transport.stderr.trim().split('\n');
    const cause = lines.findLast((line) => /^\S*(?:error|exception)\b/i.test(line)) ?? lines.slice(-3).join(' ');
    return Failure.of(transport.ending, { said: quoted(cause), mayHaveRun: true });
  }
  const code = systemCode(error);
  if (code && NEVER_SENT.test(code)) return Failure.of(`it cannot be reached (${code})`);
  const garbled =
    error instanceof SyntaxError || (error instanceof SdkError && error.code !== SdkErrorCode.ConnectionClosed);
  const why = garbled && !code ? 'its answer is not valid MCP' : 'the connection was lost';
  return Failure.of(why, { said: said === why ? '' : said, mayHaveRun: true });
}
