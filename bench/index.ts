import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { basename, join } from 'node:path';
import { type Figure, Skipped, type Suite } from './measure.ts';

const SUITES = join(import.meta.dirname, 'suites');
const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 }).format;
const say = (line: string): boolean => process.stdout.write(`${line}\n`);

function print({ name, unit, values, targets = [] }: Figure): void {
  say(`  ${name}`);
  for (const [who, value] of Object.entries(values)) say(`    ${who.padEnd(36)}${rounded(value).padStart(10)} ${unit}`);
  for (const { name, value, most } of targets)
    say(`    ${value <= most ? 'met   ' : 'MISSED'} ${name}: ${rounded(value)}, at most ${rounded(most)}`);
}

async function runSuite(name: string): Promise<void> {
  say(`\n${name}`);
  const { suite } = (await import(join(SUITES, `${name}.ts`))) as { suite: Suite };
  try {
    for await (const figure of suite()) print(figure);
  } catch (error) {
    if (!(error instanceof Skipped)) throw error;
    say(`  Skipped: ${error.message}`);
  }
}

const known = readdirSync(SUITES).map((file) => basename(file, '.ts'));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no suite named ${unknown}. The suites are ${known.join(', ')}.`);
  process.exitCode = 2;
} else if (asked.length === 1) {
  await runSuite(asked[0] as string);
} else {
  say(`Node ${process.versions.node} on ${availableParallelism()} × ${cpus()[0]?.model}`);
  // Each suite gets a process of its own, so that none pays for another's garbage.
  for (const name of asked.length > 0 ? asked : known) {
    if (spawnSync(process.execPath, [import.meta.filename, name], { stdio: 'inherit' }).status !== 0)
      process.exitCode = 1;
  }
}
