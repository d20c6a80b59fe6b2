import { type Readable, Writable } from 'node:stream';
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  Server,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Whelk } from '../chat/whelk.ts';
import type { Mode } from '../protocol/effect.ts';
import { Problem } from '../protocol/problem.ts';
import type { Question } from '../protocol/question.ts';
import { sizeText } from '../protocol/size.ts';
import { RUN_SCRIPT } from '../runs/describe.ts';
import { packageVersion } from '../store/package.ts';
import { plainLine } from '../tools/catalogue/untrusted.ts';
import { escapeLineBreaks } from '../tools/mcp/json.ts';
import { type Asking, type Attendant, failed, openAttendant } from './attend.ts';
import { type Jobs, openJobs } from './jobs.ts';
import { DIRECT_TOOLS, listedTools } from './listed.ts';

const MESSAGE_BYTES = 10 * 1024 * 1024;
const CLIENT_NAME_CHARS = 60;

export interface McpOptions {
  folders: readonly string[];
  mode?: Mode;
  /** Why no script may run. It is the answer to each. */
  refusal?: string;
  /** Leaves every question to the app, even where the client says that it can ask. */
  askInApp?: boolean;
  questionText(question: Question): string;
  input: Readable;
  output: Writable;
  signal: AbortSignal;
}

/** The older protocol says who the client is once, and the newer with each request. */
function clientOf(server: Server, { mcpReq }: ServerContext): { name: string; showsForms: boolean } {
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  const info = (envelope[CLIENT_INFO_META_KEY] as Implementation | undefined) ?? server.getClientVersion();
  const can =
    (envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined) ?? server.getClientCapabilities();
  return {
    name: plainLine(info?.title ?? info?.name, CLIENT_NAME_CHARS) || 'an MCP client',
    showsForms: can?.elicitation !== undefined && (can.elicitation.form !== undefined || !can.elicitation.url),
  };
}

interface Parts {
  list(): Promise<Tool[]>;
  jobs: Jobs;
  attendant: Attendant;
  refusal: string | undefined;
}

function newServer({ list, jobs, attendant, refusal }: Parts, asking: Asking): Server {
  const server = new Server({ name: 'whelk', version: packageVersion() }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', async () => ({ tools: await list() }));
  server.setRequestHandler('tools/call', ({ params }, context) => {
    const state = context.mcpReq.requestState();
    if (state !== undefined) return attendant.carryOn(state, context);
    if (params.name !== RUN_SCRIPT && !DIRECT_TOOLS.includes(params.name)) {
      return failed(`Whelk offers ${[RUN_SCRIPT, ...DIRECT_TOOLS].join(', ')}. Call any other tool from a script.`);
    }
    if (params.name === RUN_SCRIPT && refusal) return failed(refusal);
    const { name, showsForms } = clientOf(server, context);
    return attendant.attend(jobs.start(params.name, params.arguments, name), context, showsForms ? asking : 'cannot');
  });
  return server;
}

/** Serves one client until it leaves. Whatever is still running then is stopped. */
export async function serveMcp(whelk: Whelk, options: McpOptions): Promise<void> {
  const { folders, mode, refusal, input, output, signal } = options;
  const jobs = openJobs(whelk, { folders, mode });
  const attendant = openAttendant(whelk.store, options.questionText);
  const lines = new Writable({
    decodeStrings: false,
    write: (text: string, _encoding, done) => void output.write(escapeLineBreaks(text), done),
  });
  const { promise: left, resolve: leave } = Promise.withResolvers<void>();
  const transport = new StdioServerTransport(input, lines, { maxBufferSize: MESSAGE_BYTES });
  const list = (): Promise<Tool[]> => listedTools(whelk, folders);
  const askingIn = (era: string): Asking => (options.askInApp ? 'cannot' : era === 'modern' ? 'result' : 'request');
  let wasTooLarge = false;
  // The library closes the connection, and says why only in these words.
  const onerror = ({ message }: Error): void => {
    wasTooLarge ||= message.includes(`${MESSAGE_BYTES} bytes`);
  };
  const served = serveStdio(({ era }) => newServer({ list, jobs, attendant, refusal }, askingIn(era)), {
    transport,
    onerror,
  });
  const { onclose } = transport;
  transport.onclose = () => {
    onclose?.();
    leave();
  };
  signal.addEventListener('abort', () => leave());
  whelk.keepWarm();
  if (!signal.aborted) await left;
  await jobs.close();
  await served.close();
  input.destroy();
  if (wasTooLarge) throw new Problem(`The client sent a message of more than ${sizeText(MESSAGE_BYTES)}.`);
}
