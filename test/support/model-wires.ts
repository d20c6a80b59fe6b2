interface Said {
  pieces: string[];
  calls: { id: string; name: string; json: string; native?: boolean }[];
  usage: { input: number; output: number; cached: number } | undefined;
  serial: number;
  request: any;
}

const textIn = (content: any): string =>
  typeof content === 'string' ? content : content.map((part: any) => part.text ?? '').join('');

const chat = {
  path: /\/chat\/completions$/,
  read: (body: any) => ({
    tools: (body.tools ?? []).map((tool: any) => tool.function.name),
    results: body.messages.filter((one: any) => one.role === 'tool').map((one: any) => textIn(one.content)),
  }),
  stream({ pieces, calls, usage }: Said) {
    const delta = (value: object, reason?: string) => ({
      choices: [{ index: 0, delta: value, finish_reason: reason }],
    });
    const counts = usage && {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached },
    };
    return {
      body: [
        ...pieces.map((content) => delta({ content })),
        ...calls.map(({ id, name, json }, index) =>
          delta({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: json } }] }),
        ),
      ],
      ending: [{ ...delta({}, calls.length > 0 ? 'tool_calls' : 'stop'), usage: counts }],
    };
  },
};

/** Codex lists tools in `tools`, or for some models in an item of the input. */
const responsesTools = (body: any): any[] => [body, ...body.input].flatMap((holder) => holder.tools ?? []);

const responses = {
  path: /\/responses$/,
  read: (body: any) => ({
    tools: responsesTools(body)
      .flatMap((tool) => tool.tools ?? [tool])
      .map((tool) => tool.name ?? tool.type),
    results: body.input.filter((item: any) => /_call_output$/.test(item.type)).map((item: any) => textIn(item.output)),
  }),
  stream({ pieces, calls, usage, serial, request }: Said) {
    const response = { id: `resp_${serial}`, created_at: 1, model: request.model };
    const item = (output_index: number, value: object, start: object, between: object[] = []) => [
      { type: 'response.output_item.added', output_index, item: { ...value, ...start } },
      ...between,
      { type: 'response.output_item.done', output_index, item: { ...value, status: 'completed' } },
    ];
    const id = `msg_${serial}`;
    const content = [{ type: 'output_text', text: pieces.join(''), annotations: [] }];
    const deltas = pieces.map((delta) => ({ type: 'response.output_text.delta', item_id: id, output_index: 0, delta }));
    const namespaceOf = (name: string) =>
      responsesTools(request).find((tool) => tool.tools?.some((inner: any) => inner.name === name))?.name;
    const called = calls.flatMap(({ id, name, json, native }, index) => {
      const call = {
        id: `fc_${serial}_${index}`,
        call_id: id,
        name,
        namespace: native ? undefined : namespaceOf(name),
      };
      return native && !json.startsWith('{')
        ? item(index + 1, { type: 'custom_tool_call', ...call, input: json }, { input: '' })
        : item(index + 1, { type: 'function_call', ...call, arguments: json }, { arguments: '' });
    });
    const { input = 0, output = 0, cached = 0 } = usage ?? {};
    const counts = { input_tokens: input, output_tokens: output, total_tokens: input + output };
    return {
      body: [
        { type: 'response.created', response },
        ...(pieces.length > 0
          ? item(0, { type: 'message', role: 'assistant', id, content }, { content: [] }, deltas)
          : []),
        ...called,
      ],
      ending: [
        {
          type: 'response.completed',
          response: { ...response, usage: { ...counts, input_tokens_details: { cached_tokens: cached } } },
        },
      ],
    };
  },
};

const anthropic = {
  path: /\/messages$/,
  read: (body: any) => ({
    tools: (body.tools ?? []).map((tool: any) => tool.name),
    results: body.messages
      .flatMap((message: any) => message.content)
      .filter((part: any) => part.type === 'tool_result')
      .map((part: any) => textIn(part.content)),
  }),
  stream({ pieces, calls, usage, serial, request }: Said) {
    const offeredAs = (name: string) =>
      request.tools?.find((tool: any) => tool.name.endsWith(`__${name}`))?.name ?? name;
    const blocks = [
      ...(pieces.length > 0
        ? [{ start: { type: 'text', text: '' }, deltas: pieces.map((text) => ({ type: 'text_delta', text })) }]
        : []),
      ...calls.map(({ id, name, json, native }) => ({
        start: { type: 'tool_use', id, name: native ? name : offeredAs(name), input: {} },
        deltas: [{ type: 'input_json_delta', partial_json: json }],
      })),
    ];
    const { input = 0, output = 0, cached = 0 } = usage ?? {};
    const counts = { input_tokens: input - cached, cache_read_input_tokens: cached, output_tokens: 0 };
    const message = { id: `msg_${serial}`, type: 'message', role: 'assistant', model: request.model, content: [] };
    return {
      body: [
        { type: 'message_start', message: { ...message, usage: counts } },
        ...blocks.flatMap(({ start, deltas }, index) => [
          { type: 'content_block_start', index, content_block: start },
          ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
          { type: 'content_block_stop', index },
        ]),
      ],
      ending: [
        {
          type: 'message_delta',
          delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' },
          usage: { output_tokens: output },
        },
        { type: 'message_stop' },
      ],
    };
  },
};

const google = {
  path: /:streamGenerateContent$/,
  read: (body: any) => ({
    tools: (body.tools ?? []).flatMap((tool: any) => tool.functionDeclarations).map((tool: any) => tool.name),
    results: body.contents
      .flatMap((message: any) => message.parts)
      .filter((part: any) => part.functionResponse)
      .map(({ functionResponse: { response } }: any) => response.content ?? response.error),
  }),
  stream({ pieces, calls, usage }: Said) {
    const part = (value: object) => ({ candidates: [{ content: { role: 'model', parts: [value] } }] });
    const usageMetadata = usage && {
      promptTokenCount: usage.input,
      candidatesTokenCount: usage.output,
      cachedContentTokenCount: usage.cached,
    };
    return {
      body: [
        ...pieces.map((text) => part({ text })),
        ...calls.map(({ id, name, json }) =>
          part({ functionCall: { name, args: JSON.parse(json) }, thoughtSignature: `signed-${id}` }),
        ),
      ],
      ending: [{ candidates: [{ content: { role: 'model', parts: [] }, finishReason: 'STOP' }], usageMetadata }],
    };
  },
};

/** How each provider's API is asked, and how it streams a reply. */
export const WIRES = { chat, responses, anthropic, google };
export type Wire = keyof typeof WIRES;
