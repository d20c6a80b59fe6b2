import type { Finding } from '../protocol/health.ts';
import type { Trial } from '../sandbox/probe.ts';
import { createSandbox, type SandboxPlace } from '../sandbox/process.ts';
import type { ScriptHost } from '../sandbox/sandbox.ts';
import { findWall } from '../sandbox/wall.ts';
import { entryPath } from '../store/package.ts';
import { probeCommands } from '../tools/shell/probe.ts';
import type { Check } from './checks.ts';

const SCRIPT_MS = 20_000;
const SYSTEM_SANDBOX = process.platform === 'darwin' ? 'Seatbelt' : 'bubblewrap';

const NO_HOST: ScriptHost = {
  call: async () => ({ status: 'failed', message: 'This script has no tools.' }),
  progress() {},
  note() {},
  log() {},
  clock() {},
};

async function checkScripts(place: SandboxPlace): Promise<Finding> {
  const job = { code: '', args: {}, kept: {}, seed: '0'.repeat(32), clock: [] };
  const end = await createSandbox(place).run(job, NO_HOST, AbortSignal.timeout(SCRIPT_MS));
  if (end.kind === 'returned') {
    return { name: 'Scripts', status: 'ok', text: `Sealed by the permission model of Node ${process.versions.node}.` };
  }
  const text = end.kind === 'broke' ? end.message : 'An empty script did not finish.';
  return {
    name: 'Scripts',
    status: 'problem',
    text,
    fix: 'Install Whelk again, and start it with the `whelk` command.',
  };
}

function findingOf(name: string, trial: Trial, works: string, without: string): Finding {
  if (trial.works) return { name, status: 'ok', text: works };
  return { name, status: 'off', text: `${without} ${trial.why}`, ...(trial.fix ? { fix: trial.fix } : {}) };
}

export const check: Check = async ({ store }) => {
  const wall = findWall(store, entryPath('sealed'), true).trial;
  const [scripts, commands] = await Promise.all([checkScripts(store), probeCommands(store, true)]);
  return [
    scripts,
    findingOf('Second wall', wall, `Scripts also run inside ${SYSTEM_SANDBOX}.`, 'Scripts run behind one wall only.'),
    findingOf('Commands', commands, `Bash runs inside ${SYSTEM_SANDBOX}, with no network.`, 'Bash is not offered.'),
  ];
};
