import * as z from 'zod';
import { loadPeer } from '../measure.ts';
import { lookup, type Query, type Runner } from './job.ts';

const TIMEOUT_MS = 120_000;
const MEMORY_MB = 256;
const nothing = async (): Promise<void> => {};

interface Pi {
  CodemodeSandbox: new (
    options: object,
  ) => { execute(script: string): Promise<{ value: unknown }>; close(): Promise<void> };
}

async function openPi(): Promise<Runner> {
  const { CodemodeSandbox } = await loadPeer<Pi>('@earendil-works/pi-codemode');
  const sandbox = new CodemodeSandbox({ timeoutMs: TIMEOUT_MS, tools: [{ name: 'Lookup', execute: lookup }] });
  return { run: async (script) => (await sandbox.execute(script)).value, [Symbol.asyncDispose]: () => sandbox.close() };
}

async function openAiSdk(): Promise<Runner> {
  const peer = await loadPeer<{ experimental_runCodeMode(input: object): Promise<unknown> }>('@ai-sdk/code-mode');
  const inputSchema = z.object({ id: z.number(), size: z.string(), query: z.string() });
  const executionPolicy = {
    timeoutMs: TIMEOUT_MS,
    memoryLimitBytes: MEMORY_MB * 2 ** 20,
    maxToolOutputBytes: 2 ** 24,
    maxBridgeRequests: 2000,
  };
  return {
    run: (js) =>
      peer.experimental_runCodeMode({
        js,
        tools: { Lookup: { inputSchema, execute: lookup } },
        options: { executionPolicy },
      }),
    [Symbol.asyncDispose]: nothing,
  };
}

interface Utcp {
  CodeModeUtcpClient: {
    create(): Promise<{
      registerManual(manual: object): Promise<unknown>;
      callToolChain(script: string, timeoutMs: number, memoryMb: number): Promise<{ result: unknown }>;
      close(): Promise<void>;
    }>;
  };
}

async function openUtcp(): Promise<Runner> {
  // It logs two lines for each call, which would count against it.
  console.log = () => {};
  const { CodeModeUtcpClient } = await loadPeer<Utcp>('@utcp/code-mode');
  const direct = await loadPeer<{ addFunctionToUtcpDirectCall(name: string, run: unknown): void }>('@utcp/direct-call');
  const template = (name: string): object => ({ call_template_type: 'direct-call', callable_name: name });
  const inputs = {
    type: 'object',
    properties: { id: { type: 'number' }, size: { type: 'string' }, query: { type: 'string' } },
  };
  direct.addFunctionToUtcpDirectCall('lookup', async (id: number, size: Query['size'], query: string) =>
    lookup({ id, size, query }),
  );
  direct.addFunctionToUtcpDirectCall('manual', async () => ({
    tools: [{ name: 'Lookup', description: 'Look up', inputs, tool_call_template: template('lookup') }],
  }));
  const client = await CodeModeUtcpClient.create();
  await client.registerManual({ name: 'tools', ...template('manual') });
  return {
    // Its tools answer at once, and its scripts are not async functions.
    run: async (script) => (await client.callToolChain(script, TIMEOUT_MS, MEMORY_MB)).result,
    [Symbol.asyncDispose]: () => client.close(),
  };
}

interface Handle {
  dispose(): void;
}

interface QuickJsContext extends Handle {
  global: Handle;
  runtime: { executePendingJobs(): unknown };
  newFunction(name: string, run: (input: Handle) => Handle): Handle;
  newPromise(): { handle: Handle; resolve(value: Handle): void };
  newString(text: string): Handle;
  getString(handle: Handle): string;
  getNumber(handle: Handle): number;
  setProp(on: Handle, name: string, value: Handle): void;
  evalCode(code: string): unknown;
  resolvePromise(handle: Handle): Promise<unknown>;
  unwrapResult(result: unknown): Handle;
}

async function runInQuickJs(vm: QuickJsContext, script: string): Promise<number> {
  const call = vm.newFunction('call', (input) => {
    const [query, answer] = [JSON.parse(vm.getString(input)) as Query, vm.newPromise()];
    queueMicrotask(() => {
      const text = vm.newString(JSON.stringify(lookup(query)));
      answer.resolve(text);
      text.dispose();
      vm.runtime.executePendingJobs();
    });
    return answer.handle;
  });
  vm.setProp(vm.global, 'call', call);
  const tools = 'const tools = { Lookup: async (input) => JSON.parse(await call(JSON.stringify(input))) };';
  const running = vm.unwrapResult(vm.evalCode(`${tools} (async () => {${script}})()`));
  const ended = vm.resolvePromise(running);
  vm.runtime.executePendingJobs();
  const result = vm.unwrapResult(await ended);
  const value = vm.getNumber(result);
  for (const handle of [result, running, call, vm]) handle.dispose();
  return value;
}

interface QuickJs {
  RELEASE_SYNC: object;
  newVariant(variant: object, options: object): object;
  newQuickJSWASMModule(variant: object): Promise<{ newContext(): QuickJsContext }>;
}

declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => object };

async function openQuickJs(): Promise<Runner> {
  const { RELEASE_SYNC, newVariant, newQuickJSWASMModule } = await loadPeer<QuickJs>('quickjs-emscripten');
  // A context cannot be disposed of if its memory grew while a job ran.
  const wasmMemory = new WebAssembly.Memory({ initial: MEMORY_MB * 16, maximum: MEMORY_MB * 16 });
  const quickJs = await newQuickJSWASMModule(newVariant(RELEASE_SYNC, { wasmMemory }));
  return { run: (script) => runInQuickJs(quickJs.newContext(), script), [Symbol.asyncDispose]: nothing };
}

export const PEERS = {
  '@utcp/code-mode': openUtcp,
  'quickjs-emscripten': openQuickJs,
  'pi-codemode': openPi,
  '@ai-sdk/code-mode': openAiSdk,
};
