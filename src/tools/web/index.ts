import type { OpenToolkit } from '../toolkit.ts';
import type { Client } from './client.ts';
import { webFetch } from './web-fetch.ts';

export const open: OpenToolkit = (store) => {
  let client: Promise<Client> | undefined;
  const openClient = async (): Promise<Client> =>
    (await import('./client.ts')).openClient(() => [...store.settings.current().web.allowHosts, ...store.sampleHosts]);
  const tools = [webFetch(() => (client ??= openClient()))];
  return { list: () => tools, close: async () => (await client)?.close() };
};
