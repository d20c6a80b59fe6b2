import type { ImapFlow, MailboxObject } from 'imapflow';
import { Problem } from '../../protocol/problem.ts';
import { CONNECT_MS, connectProblem, quote, SILENCE_MS } from './failures.ts';
import type { Connection } from './line.ts';
import type { Endpoint, SignIn } from './sign-in.ts';

export interface Imap extends Connection {
  client: ImapFlow;
  isGmail: boolean;
  /**
   * Selects the folder, or gives `undefined` if there is none. A server tells of other programs' changes only
   * between commands, so a folder that has been selected for over `maxAgeMs` is brought up to date first.
   */
  select(mailbox: string, maxAgeMs?: number): Promise<MailboxObject | undefined>;
  /** The library answers `false` for most commands that fail. This throws instead. */
  must<Value>(result: Promise<Value | false | undefined>): Promise<Value>;
}

export async function connectImap(endpoint: Endpoint, signIn: SignIn, signal: AbortSignal): Promise<Imap> {
  const { ImapFlow } = await import('imapflow');
  const { host, port, tls } = endpoint;
  const client = new ImapFlow({
    host,
    port,
    secure: tls === 'implicit',
    doSTARTTLS: tls === 'starttls',
    connectionTimeout: CONNECT_MS,
    greetingTimeout: CONNECT_MS,
    socketTimeout: SILENCE_MS,
    auth: { user: signIn.user, [signIn.isToken ? 'accessToken' : 'pass']: signIn.secret },
    clientInfo: { name: 'Whelk' },
    disableAutoIdle: true,
    logger: false,
  });
  const imap = wrap(client, signIn);
  signal.addEventListener('abort', imap.close);
  try {
    signal.throwIfAborted();
    await client.connect();
    return { ...imap, isGmail: client.capabilities.has('X-GM-EXT-1') };
  } catch (error) {
    imap.close();
    throw connectProblem(error, endpoint, signIn);
  } finally {
    signal.removeEventListener('abort', imap.close);
  }
}

function wrap(client: ImapFlow, signIn: SignIn): Omit<Imap, 'isGmail'> {
  let fault: Error | undefined;
  let lastCode: string | undefined;
  let syncedAt = 0;
  client.on('error', (error) => {
    fault = error;
  });
  client.on('response', ({ code }) => {
    lastCode = code;
  });
  const isOpen = (): boolean => client.usable && !fault;

  async function open(mailbox: string): Promise<MailboxObject | undefined> {
    try {
      return await client.mailboxOpen(mailbox);
    } catch (error) {
      if (!isOpen()) throw fault ?? error;
      if (!(await client.list()).some(({ path }) => path === mailbox)) return undefined;
      throw new Problem(`The mail folder "${mailbox}" cannot be opened: ${quote(error, signIn)}.`);
    }
  }

  return {
    client,
    isOpen,
    close: () => client.close(),
    quote: (error) => quote(error, signIn),
    async select(mailbox, maxAgeMs = 0) {
      const selected = client.mailbox && client.mailbox.path === mailbox ? client.mailbox : undefined;
      if (selected && performance.now() - syncedAt < maxAgeMs) return selected;
      const folder = selected ? await client.noop().then(() => selected) : await open(mailbox);
      if (!isOpen()) throw fault ?? new Error('connection closed');
      syncedAt = performance.now();
      return folder;
    },
    async must(result) {
      const value = await result.catch((error: unknown) => Promise.reject(fault ?? error));
      if (value === false || value === undefined) throw fault ?? new Error(lastCode ?? 'it gave no reason');
      return value;
    },
  };
}
