import type { McpServer } from '../../protocol/settings/mcp.ts';
import type { Store } from '../../store/store.ts';
import type { Failure } from './failure.ts';
import { openSession } from './session.ts';

/** Starts a server, lists its tools and ends it. Gives how many it has, or why it does not work. */
export async function tryServer(
  store: Store,
  name: string,
  settings: McpServer,
  signal?: AbortSignal,
): Promise<number | Failure> {
  const session = openSession(store, name, settings);
  const giveUp = (): void => void session.close();
  signal?.addEventListener('abort', giveUp);
  try {
    return (await session.ready()).definitions.length;
  } catch (error) {
    return error as Failure;
  } finally {
    signal?.removeEventListener('abort', giveUp);
    await session.close();
  }
}

/** For the person only, since it holds the server's own words. */
export const whatWentWrong = ({ message, said }: Failure): string => `${message}.${said && ` It said: ${said}`}`;
