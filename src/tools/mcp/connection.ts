import { setTimeout as delay } from 'node:timers/promises';
import { type CallToolResult, StreamableHTTPClientTransport, type Tool } from '@modelcontextprotocol/client';
import type { CallContext } from '../tool.ts';
import { connect, type Link } from './connect.ts';
import { type Definition, listDefinitions } from './definitions.ts';
import { explain } from './explain.ts';
import { Failure } from './failure.ts';
import type { Arguments } from './input.ts';
import { grantsOf, noteWanted } from './oauth.ts';

const GOODBYE_MS = 500;
/** Whelk keeps the time itself, since the clock must stop while a question waits. */
const NEVER_MS = 2 ** 31 - 1;

/** One live connection. Its functions fail with a `Failure`. */
export interface Connection {
  /** False once the server has gone. */
  isOpen(): boolean;
  isBusy(): boolean;
  list(signal: AbortSignal): Promise<Definition[]>;
  call(tool: Definition, input: Arguments, context: Pick<CallContext, 'ask' | 'signal'>): Promise<CallToolResult>;
  close(): Promise<void>;
}

export async function openConnection(link: Link, signal: AbortSignal): Promise<Connection> {
  const { client, transport } = await connect(link, signal);
  const { store, name, server, pending } = link;
  const explained = (error: unknown): Failure => explain(error, server, transport);

  const call: Connection['call'] = async (tool, input, context) => {
    const own = { ask: context.ask, asking: false };
    const silence = new AbortController();
    const timer = setTimeout(() => {
      if ([...pending].some((one) => one.asking)) timer.refresh();
      else silence.abort();
    }, server.timeoutSeconds * 1000);
    own.ask = (question) => context.ask(question).finally(() => timer.refresh());
    pending.add(own);
    try {
      // With no output schema here the SDK checks no answer: a change that was made must not be reported as failed.
      const toolDefinition = { name: tool.name, inputSchema: tool.inputSchema } as Tool;
      const signal = AbortSignal.any([context.signal, silence.signal]);
      const options = { signal, toolDefinition, timeout: NEVER_MS, onprogress: () => void timer.refresh() };
      return await client.callTool({ name: tool.name, arguments: input }, options);
    } catch (error) {
      if (context.signal.aborted) throw Failure.of('the call was stopped', { mayHaveRun: true });
      if (silence.signal.aborted) {
        throw Failure.of(`it was silent for ${server.timeoutSeconds} s (its "timeoutSeconds")`, { mayHaveRun: true });
      }
      const failure = explained(error);
      if (failure.signIn) await noteWanted(grantsOf(store, name, server), failure.signIn);
      throw failure;
    } finally {
      clearTimeout(timer);
      pending.delete(own);
    }
  };

  return {
    call,
    isOpen: () => client.transport !== undefined,
    isBusy: () => pending.size > 0,
    list: (signal) => listDefinitions(client, signal).catch((error: unknown) => Promise.reject(explained(error))),
    async close() {
      if (transport instanceof StreamableHTTPClientTransport) {
        await Promise.race([transport.terminateSession().catch(() => {}), delay(GOODBYE_MS, null, { ref: false })]);
      }
      await transport.close();
    },
  };
}
