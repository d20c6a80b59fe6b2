import type { Readable, Writable } from 'node:stream';
import * as z from 'zod';
import { tryJson } from '../../protocol/json.ts';
import { Problem } from '../../protocol/problem.ts';
import { LineReader } from '../../sandbox/lines.ts';

export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;
const MAX_UNREAD_BYTES = 2 * MAX_MESSAGE_BYTES;

const Id = z.union([z.string(), z.number()]);
const Incoming = z.object({ method: z.string(), id: Id.optional(), params: z.unknown().optional() });
const Response = z.union([z.object({ id: Id, error: z.object({}) }), z.object({ id: Id, result: z.unknown() })]);

/** A notification or, with an id, a request. */
export type Incoming = z.infer<typeof Incoming>;

/** Nothing that Codex sent is ever quoted, since its errors may hold credentials. */
export const codexProblem = (what: string): Problem =>
  new Problem(`Codex ${what}. Try again, and if it goes on, run \`whelk connect model codex --install\`.`);

export class Refused extends Problem {}

export function read<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw codexProblem('sent a message that Whelk cannot read');
}

/** JSON-RPC, one message a line. After the first fault, whatever is waiting or is asked later fails with it. */
export interface Transport {
  /** Aborted with that fault. */
  signal: AbortSignal;
  request<Value>(method: string, params: unknown, answer: z.ZodType<Value>): Promise<Value>;
  /** The next message that is not an answer. Those that came before a fault are still given. */
  next(): Promise<Incoming>;
  send(message: object): void;
  fail(reason: unknown): void;
}

export function openTransport(input: Readable, output: Writable, maxBytes = MAX_MESSAGE_BYTES): Transport {
  const broken = new AbortController();
  const waiting = new Map<unknown, PromiseWithResolvers<z.infer<typeof Response>>>();
  const unread: { message: Incoming; bytes: number }[] = [];
  let [lastId, unreadBytes] = [0, 0];
  let wake = (): void => {};

  function fail(reason: unknown): void {
    broken.abort(reason);
    for (const { reject } of waiting.values()) reject(broken.signal.reason);
    waiting.clear();
    wake();
  }

  function take(line: string): void {
    const value = tryJson(line);
    if (Object.hasOwn(Object(value), 'method')) {
      unread.push({ message: read(Incoming, value), bytes: line.length });
      unreadBytes += line.length;
      if (unreadBytes > MAX_UNREAD_BYTES) throw codexProblem('sent more than Whelk could keep up with');
      wake();
      return;
    }
    const response = read(Response, value);
    const asker = waiting.get(response.id);
    if (!asker) throw codexProblem('answered something that Whelk had not asked');
    waiting.delete(response.id);
    asker.resolve(response);
  }

  const lines = new LineReader(() => maxBytes);
  input.on('data', (chunk: Buffer) => {
    try {
      if (broken.signal.aborted) return;
      if (lines.push(chunk, take) !== undefined) fail(codexProblem('sent a message that is too large'));
    } catch (error) {
      fail(error);
    }
  });
  for (const event of ['close', 'error']) input.on(event, () => fail(codexProblem('ended before it had finished')));

  const send = (message: object): void => void output.write(`${JSON.stringify(message)}\n`);

  return {
    send,
    fail,
    signal: broken.signal,
    async request(method, params, answer) {
      broken.signal.throwIfAborted();
      const id = ++lastId;
      const { promise } = waiting.getOrInsert(id, Promise.withResolvers());
      send({ id, method, params });
      const response = await promise;
      if ('error' in response) throw new Refused(codexProblem(`refused Whelk's request (${method})`).message);
      return read(answer, response.result);
    },
    async next() {
      for (;;) {
        const first = unread.shift();
        unreadBytes -= first?.bytes ?? 0;
        if (first) return first.message;
        broken.signal.throwIfAborted();
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    },
  };
}
