import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { spawn } from 'cross-spawn';
import { codeOf, messageOf, Problem } from '../../protocol/problem.ts';
import { HAS_GROUPS, signalGroup, watchOver } from '../../sandbox/group.ts';
import type { Environment } from '../../store/home.ts';
import { type ExactJson, escapeLineBreaks } from './json.ts';

export const MAX_MESSAGE_CHARS = 32_000_000;
const KEPT_STDERR_CHARS = 2000;
const GRACE_MS = 500;

export interface Program {
  command: string;
  args: string[];
  cwd: string;
  env: Environment;
}

/** The SDK's own transport rounds long integers, reads `process.env`, and lets a server outlive Whelk. */
export class ProgramTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of what the program wrote to standard error. With `pid`, it also tells the SDK that this is stdio. */
  stderr = '';
  pid?: number;
  /** How it ended. */
  ending?: string;
  readonly #program: Program;
  readonly #json: ExactJson;
  #child?: ChildProcess;
  #ended: Promise<void> = Promise.resolve();
  #unread = '';

  constructor(program: Program, json: ExactJson) {
    this.#program = program;
    this.#json = json;
  }

  async start(): Promise<void> {
    const { command, args, cwd, env } = this.#program;
    if (!existsSync(cwd)) throw new Problem(`its folder ${cwd} does not exist`);
    const child = spawn(command, args, { cwd, env, detached: HAS_GROUPS, windowsHide: true });
    child.stdin?.on('error', () => {});
    child.stdout?.setEncoding('utf8').on('data', (text: string) => this.#read(text));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-KEPT_STDERR_CHARS);
    });
    if (child.pid !== undefined) {
      [this.#child, this.pid] = [child, child.pid];
      this.#ended = this.#watch(child);
    }
    await once(child, 'spawn').catch((error: unknown) => {
      throw new Problem(codeOf(error) === 'ENOENT' ? `there is no program "${command}"` : messageOf(error));
    });
  }

  async #watch(child: ChildProcess): Promise<void> {
    const callOff = watchOver(child, { warn: true });
    const drained = new Promise((resolve) => child.on('close', resolve));
    await new Promise((resolve) => child.on('error', () => {}).on('exit', resolve));
    this.ending ??= child.signalCode
      ? `it was ended by ${child.signalCode}`
      : `it exited with status ${child.exitCode}`;
    signalGroup(this.#child, 'SIGKILL');
    void callOff();
    // A child that left the group could hold the pipes open for good.
    const timer = setTimeout(() => [child.stdout?.destroy(), child.stderr?.destroy()], GRACE_MS);
    await drained;
    clearTimeout(timer);
    this.onclose?.();
  }

  #read(text: string): void {
    const lines = text.split('\n');
    lines[0] = this.#unread + lines[0];
    this.#unread = lines.pop() ?? '';
    for (const line of lines) {
      const message = this.#parse(line) ?? this.#parse(line.slice(line.search(/\{\s*"(?:jsonrpc|id|result|method)"/)));
      if (message) this.onmessage?.(message);
    }
    if (this.#unread.length <= MAX_MESSAGE_CHARS) return;
    [this.#unread, this.ending] = ['', `it sent a message of over ${MAX_MESSAGE_CHARS / 1e6} MB`];
    signalGroup(this.#child, 'SIGKILL');
  }

  /** Servers print banners and logs among their messages, sometimes on the same line. */
  #parse(line: string): JSONRPCMessage | undefined {
    try {
      const message = this.#json.parse(line) as JSONRPCMessage | null;
      return message?.jsonrpc === '2.0' ? message : undefined;
    } catch {
      return undefined;
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin?.write(`${escapeLineBreaks(JSON.stringify(message))}\n`);
  }

  async close(): Promise<void> {
    this.#child?.stdin?.end();
    const timers = (['SIGTERM', 'SIGKILL'] as const).map((signal, index) =>
      setTimeout(() => signalGroup(this.#child, signal), GRACE_MS * (index + 1)),
    );
    await this.#ended;
    timers.forEach(clearTimeout);
  }
}
