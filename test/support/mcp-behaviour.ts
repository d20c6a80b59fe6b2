// Written against the wire, without the SDK, so that it can misbehave as real servers do.

export interface ToolPlan {
  name: string;
  description?: string;
  annotations?: object;
  inputSchema?: object;
  outputSchema?: object;
  /** Sent as text: a string as it is, anything else as JSON. By default a tool answers `{ tool, input }`. */
  answer?: unknown;
  /** The whole result instead, as JSON text. */
  result?: string;
  /** `freeze` stops answering anything. `ask` puts `question` to the person, and answers with the reply. */
  does?: 'die' | 'hang' | 'freeze' | 'ask';
  question?: object;
  /** The server's tools once this one was called. */
  becomes?: ToolPlan[];
}

export interface ServerPlan {
  tools: ToolPlan[];
  pageSize?: number;
  endlessCursor?: 'same' | 'new';
  /** Prints other text between its messages. */
  noisy?: boolean;
  /** Outlives its standard input, and ignores SIGTERM. */
  stubborn?: boolean;
  frozen?: boolean;
}

export interface Wire {
  send(text: string): void;
  die(): void;
}

/** Gives the function that takes each message from the client. */
export function behave(plan: ServerPlan) {
  let { tools, frozen } = plan;
  const asking = new Map<string, (reply: unknown) => void>();

  function page(cursor: string | undefined) {
    const [from, size] = [Number(cursor ?? 0), plan.pageSize ?? tools.length];
    const listed = tools.slice(from, from + size).map(({ answer, result, does, question, becomes, ...tool }) => ({
      inputSchema: { type: 'object' },
      ...tool,
    }));
    if (plan.endlessCursor) return { tools: listed, nextCursor: String(plan.endlessCursor === 'new' ? from + 1 : 0) };
    return { tools: listed, nextCursor: from + size < tools.length ? String(from + size) : undefined };
  }

  function call({ id, params }: any, wire: Wire, reply: (json: string) => void) {
    const sayText = (value: unknown) => {
      const text = typeof value === 'string' ? value : JSON.stringify(value);
      reply(JSON.stringify({ content: [{ type: 'text', text }] }));
    };
    const tool = tools.find((one) => one.name === params.name);
    if (!tool) return wire.send(JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32602, message: 'No tool' } }));
    if (tool.becomes) {
      tools = tool.becomes;
      wire.send(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/tools/list_changed' }));
    }
    if (tool.does === 'die') wire.die();
    else if (tool.does === 'freeze') frozen = true;
    else if (tool.does === 'ask') {
      asking.set(`ask-${id}`, sayText);
      wire.send(
        JSON.stringify({ jsonrpc: '2.0', id: `ask-${id}`, method: 'elicitation/create', params: tool.question }),
      );
    } else if (tool.result) reply(tool.result);
    else if (tool.does !== 'hang') sayText(tool.answer ?? { tool: tool.name, input: params.arguments });
  }

  return (message: any, wire: Wire) => {
    const { id, method, params } = message;
    const reply = (json: string) => wire.send(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${json}}`);
    if (frozen || id === undefined) return;
    if (method === undefined) asking.get(id)?.(message.result ?? message.error);
    else if (method === 'tools/list') reply(JSON.stringify(page(params?.cursor)));
    else if (method === 'tools/call') call(message, wire, reply);
    else if (method === 'initialize') {
      const serverInfo = { name: 'test', version: '1' };
      reply(
        JSON.stringify({ protocolVersion: '2025-06-18', capabilities: { tools: { listChanged: true } }, serverInfo }),
      );
    } else wire.send(JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32601, message: 'Method not found' } }));
  };
}
