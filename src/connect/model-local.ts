import { fetchCatalog } from '../models/catalog.ts';

const LOOK_TIMEOUT_MS = 1500;

export interface LocalServer {
  /** The provider's name in the settings. */
  name: string;
  title: string;
  baseUrl: string;
}

export const USUAL_SERVERS: readonly LocalServer[] = [
  { name: 'ollama', title: 'Ollama', baseUrl: 'http://127.0.0.1:11434/v1' },
  { name: 'lmstudio', title: 'LM Studio', baseUrl: 'http://127.0.0.1:1234/v1' },
];

/** Those of `servers` that answer with a list of models. Each connects as an `openai-compatible` provider. */
export async function findLocalServers(
  servers: readonly LocalServer[],
): Promise<(LocalServer & { models: string[] })[]> {
  const found = servers.map(async (server) => {
    const provider = { kind: 'openai-compatible' as const, baseUrl: server.baseUrl, models: {} };
    const connection = { name: server.name, provider, key: undefined };
    const catalog = await fetchCatalog(connection, AbortSignal.timeout(LOOK_TIMEOUT_MS)).catch(() => undefined);
    return catalog ? [{ ...server, models: [...catalog.keys()] }] : [];
  });
  return (await Promise.all(found)).flat();
}
