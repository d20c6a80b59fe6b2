import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { lookup, type Query, type Runner } from './job.ts';

const PROCESS = join(import.meta.dirname, 'floor-process.js');

/** A bare sealed process, started ahead, that serves one script. */
export async function openFloor(): Promise<Runner> {
  const child = spawn(process.execPath, ['--permission', `--allow-fs-read=${PROCESS}`, PROCESS], { env: {} });
  const lines = createInterface({ input: child.stdout });
  const send = (message: object): boolean => child.stdin.write(`${JSON.stringify(message)}\n`);
  await once(lines, 'line');
  return {
    run: (script) =>
      new Promise((resolve) => {
        lines.on('line', (line) => {
          const { call, input, value } = JSON.parse(line) as { call?: number; input: Query; value?: unknown };
          if (call === undefined) resolve(value);
          else send({ call, answer: lookup(input) });
        });
        send({ script });
      }),
    async [Symbol.asyncDispose]() {
      child.kill('SIGKILL');
      await once(child, 'close');
    },
  };
}
