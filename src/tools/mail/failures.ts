import { codeOf, messageOf, Problem } from '../../protocol/problem.ts';
import { shorten } from '../../protocol/text.ts';
import type { Endpoint, SignIn } from './sign-in.ts';

export const CONNECT_MS = 15_000;
/** How long a server may stay silent. An unused connection is closed after the same time. */
export const SILENCE_MS = 60_000;
const QUOTED_CHARS = 200;

export const SIGN_IN_FAILED = 'Sign-in failed';

/** The server turned the user and password down. */
export class SignInRefused extends Problem {}

export const serverName = ({ protocol, host, port }: Endpoint): string =>
  `the ${protocol.toUpperCase()} server ${host}:${port}`;

export const isTimeout = (error: unknown): boolean => /TIME(D_?)?OUT/.test(codeOf(error) ?? '');

/** What the server or the library said, without the secret, which a server may echo as it was sent. */
export function quote(error: unknown, signIn?: SignIn): string {
  const { responseText, response } = error as Record<string, unknown>;
  let text = [responseText, response].find((said) => typeof said === 'string') ?? messageOf(error);
  if (signIn) {
    const { user, secret } = signIn;
    const sent = [secret, `\0${user}\0${secret}`, `user=${user}\x01auth=Bearer ${secret}\x01\x01`];
    const forms = [...sent.map((form) => Buffer.from(form).toString('base64')), JSON.stringify(secret), secret];
    for (const form of forms) text = text.replaceAll(form, '***');
  }
  return shorten(text.replace(/\s+/g, ' ').trim().replace(/\.$/, ''), QUOTED_CHARS);
}

/** Why connecting or signing in failed, and what to do about it. */
export function connectProblem(error: unknown, endpoint: Endpoint, signIn?: SignIn): Problem {
  if (error instanceof Problem) return error;
  const [server, said] = [serverName(endpoint), quote(error, signIn)];
  if (signIn && (codeOf(error) === 'EAUTH' || (error as { authenticationFailed?: boolean }).authenticationFailed)) {
    const what = signIn.isToken ? 'token' : 'password';
    return new SignInRefused(
      `${SIGN_IN_FAILED}: ${server} refused the ${what} of ${signIn.user} (${said}). ${signIn.fix}`,
    );
  }
  return new Problem(`Whelk could not connect to ${server}: ${causeOf(error, said)}.`);
}

function causeOf(error: unknown, said: string): string {
  const clues = `${codeOf(error)} ${said}`;
  if (/ENOTFOUND|EAI_AGAIN|EDNS/.test(clues)) return 'no such host was found. Check its name, and the network';
  if (/ECONNREFUSED/.test(clues)) return 'nothing is listening there. Check the host and the port';
  if (/CERT|certificate/.test(clues)) {
    return `its certificate is not trusted (${said}). For a server of your own, name its certificate in NODE_EXTRA_CA_CERTS`;
  }
  if (/STARTTLS/.test(clues))
    return 'it does not offer STARTTLS, so no password was sent. Check the port and the tls setting';
  if (/SSL|wrong version number/.test(clues))
    return 'it does not speak TLS on that port. Check the port, or set tls to starttls';
  if (isTimeout(error)) return `no answer came in ${CONNECT_MS / 1000} s. Check the host, the port and the tls setting`;
  return said;
}
