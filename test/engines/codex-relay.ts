import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

export interface Relay {
  codex: string;
  env?: Record<string, string>;
  /** Settings for Codex, as `key="value"`. */
  config?: string[];
  /** In each line from Codex, the pattern's first match is replaced. */
  swaps?: [pattern: string, replacement: string][];
  /** After the first line that matches: that many bytes with no line end, or an exit. */
  after?: [pattern: string, then: number | 'exit'];
  /** Gets this program's variables, and then each line from Whelk. */
  log: string;
}

/** Stands between Whelk and the real Codex, to point it at mocks as Whelk never would, or to damage what it says. */
export function relay({ codex, env, config = [], swaps = [], after, log }: Relay) {
  const args = [codex, ...process.argv.slice(2), ...config.flatMap((setting) => ['-c', setting])];
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env }, stdio: ['pipe', 'pipe', 'inherit'] });
  appendFileSync(log, `${JSON.stringify({ env: process.env })}\n`);
  process.stdin.on('data', (chunk) => appendFileSync(log, chunk)).pipe(child.stdin);
  for (const stream of [process.stdout, child.stdin]) stream.on('error', () => {});
  child.on('close', () => process.exit());
  createInterface({ input: child.stdout }).on('line', (line) => {
    const swapped = swaps.reduce((text, [pattern, replacement]) => text.replace(RegExp(pattern), replacement), line);
    process.stdout.write(`${swapped}\n`);
    if (!after || !RegExp(after[0]).test(line)) return;
    if (after[1] === 'exit') process.exit();
    process.stdout.write('x'.repeat(after[1]));
  });
}
