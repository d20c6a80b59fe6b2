// The fault simulator. docs/undo.md describes its method.
import { parseArgs } from 'node:util';
import { type Struck, trySeed } from './ordeal.ts';
import { startPost } from './post.ts';

const { values } = parseArgs({
  options: {
    seeds: { type: 'string', default: '1000' },
    kills: { type: 'string', default: '100' },
    from: { type: 'string', default: '1' },
    replay: { type: 'string' },
    real: { type: 'boolean', default: false },
    points: { type: 'boolean', default: false },
  },
});
const [seeds, kills, from] = [values.seeds, values.kills, values.from].map(Number);
if (![seeds, kills, from, Number(values.replay ?? 0)].every(Number.isInteger)) {
  console.error('--seeds, --kills, --from and --replay each take a whole number.');
  process.exit(2);
}

process.umask(0o022);
const post = await startPost();
const struck: Struck[] = [];
let failures = 0;

async function attempt(seed: number, real: boolean) {
  const end = await trySeed(seed, post, { real });
  struck.push(...end.struck);
  if (!end.failure) return;
  failures++;
  console.log(`Seed ${seed} failed. To see it again: --replay ${seed}${real ? ' --real' : ''}\n${end.failure}\n`);
  // A real kill does not fall on the same moment twice.
  if (real) console.log(`${end.story}\n`);
}

function printTable(rowOf: (one: Struck) => string, columnOf: (one: Struck) => string) {
  const table: Record<string, Record<string, number>> = {};
  for (const one of struck.toSorted((a, b) => rowOf(a).localeCompare(rowOf(b)))) {
    table[rowOf(one)] ??= {};
    const row = table[rowOf(one)];
    row[columnOf(one)] = (row[columnOf(one)] ?? 0) + 1;
  }
  console.table(table);
}

if (values.replay) {
  const { failure, story } = await trySeed(Number(values.replay), post, { real: values.real, keep: true });
  console.log(`${story}\n\n${failure ?? 'Every promise held.'}`);
  failures = failure ? 1 : 0;
} else {
  const killed = () => struck.filter(({ fault }) => fault === 'kill -9').length;
  for (let seed = from; seed < from + seeds; seed++) await attempt(seed, false);
  // Only a kill that finds the process still running counts.
  for (let seed = from; killed() < kills && seed < from + kills * 10; seed++) await attempt(seed, true);
  const act = (one: Struck) => one.act;
  if (values.points) printTable(({ point }) => point, act);
  printTable(({ fault }) => fault, act);
  const points = new Set(struck.filter(({ fault }) => fault !== 'kill -9').map(({ point }) => point)).size;
  const seconds = Math.round(process.uptime());
  console.log(
    `${seeds} seeds, ${struck.length - killed()} faults at ${points} kinds of point, ${killed()} real kills, ` +
      `${failures} failed, ${seconds} s.`,
  );
}
await post.stop();
// Killed lives leave timers behind.
process.stdout.write('', () => process.exit(failures > 0 ? 1 : 0));
