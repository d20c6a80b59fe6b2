import { addAbortListener } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Connection } from '../../models/model.ts';
import type { Store } from '../../store/store.ts';
import { type Child, passedVariables, startChild } from '../child.ts';
import { checkVersion, needProgram } from '../programs.ts';
import { openScratch } from '../scratch.ts';
import { configText, KEY_VARIABLE, usesSignIn } from './config.ts';
import { PID_FILE, type Unsealing, unsealSignIn } from './sealed.ts';
import { codexProblem, openTransport, type Transport } from './transport.ts';

const ANSWER_TIMEOUT_MS = 60_000;
/** Long enough for Codex to finish writing a renewed sign-in. */
const CLOSE_GRACE_MS = 3000;

export interface Codex extends Transport {
  /** Its temporary home. */
  home: string;
  /** Ends it ahead of time, so that its files can be read whole. */
  end(): Promise<void>;
}

function start(store: Store, connection: Connection, program: string, home: string): Child {
  const empty = join(home, 'empty');
  mkdirSync(empty);
  writeFileSync(join(home, 'config.toml'), configText(connection));
  const env = { ...passedVariables(store.env), HOME: empty, CODEX_HOME: home, [KEY_VARIABLE]: connection.key };
  const child = /\.[cm]?js$/.test(program)
    ? startChild(process.execPath, [program, 'app-server'], empty, env)
    : startChild(program, ['app-server'], empty, env);
  writeFileSync(join(home, PID_FILE), String(child.process.pid ?? ''));
  return child;
}

function withTimeout(transport: Transport): Transport['request'] {
  return (method, params, answer) => {
    const timer = setTimeout(() => transport.fail(codexProblem('does not answer')), ANSWER_TIMEOUT_MS);
    return transport.request(method, params, answer).finally(() => clearTimeout(timer));
  };
}

async function greet(codex: Codex): Promise<void> {
  const hello = {
    clientInfo: { name: 'whelk', title: 'Whelk', version: '1' },
    capabilities: { experimentalApi: true, requestAttestation: false },
  };
  const { userAgent } = await codex.request('initialize', hello, z.object({ userAgent: z.string() }));
  checkVersion('codex', /^[^/]*\/(\d{1,4}\.\d{1,4}\.\d{1,4})\b/.exec(userAgent)?.[1]);
  codex.send({ method: 'initialized' });
}

/** Runs `codex app-server` in a home of its own for as long as `work` takes, and leaves no process or plaintext. */
export async function withCodex<Value>(
  store: Store,
  connection: Connection,
  options: Unsealing,
  work: (codex: Codex) => Promise<Value>,
): Promise<Value> {
  const program = needProgram(store, 'codex', connection.provider);
  const home = usesSignIn(connection) ? await unsealSignIn(store, connection.name, options) : openScratch(store);
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(home.close);
  options.signal.throwIfAborted();
  const child = start(store, connection, program, home.path);
  let ending: Promise<void> | undefined;
  const end = (): Promise<void> => (ending ??= child.end(CLOSE_GRACE_MS));
  cleanup.defer(end);
  const transport = openTransport(child.process.stdout, child.process.stdin);
  cleanup.use(addAbortListener(options.signal, () => transport.fail(options.signal.reason)));
  const codex = { ...transport, request: withTimeout(transport), home: home.path, end };
  await greet(codex);
  return await work(codex);
}
