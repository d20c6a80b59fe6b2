import { messageOf } from '../../protocol/problem.ts';
import { failedTrial, findSandboxProgram, type Trial, trialCache } from '../../sandbox/probe.ts';
import { type Home, Worker } from './worker.ts';

const PROBE_MS = 20_000;
const PROBE_OUTPUT_BYTES = 2_000;

/** Whether commands work here, learnt by running one that does nothing. With `fresh`, the last answer is not used. */
export async function probeCommands(place: Home, fresh = false): Promise<Trial> {
  const program = findSandboxProgram(place.env);
  if (typeof program !== 'string') return program;
  const cache = trialCache(place.home, 'commands', program);
  return (fresh ? undefined : cache.read()) ?? cache.write(await tryCommand(new Worker(place, program)));
}

async function tryCommand(worker: Worker): Promise<Trial> {
  try {
    const result = await worker.run({
      command: ':',
      folders: ['/usr'],
      timeoutMs: PROBE_MS,
      maxOutputBytes: PROBE_OUTPUT_BYTES,
    });
    if (result.end === 'no-sandbox') return failedTrial(result.said);
    return result.end === 'exited' && result.output.exitCode === 0
      ? { works: true }
      : failedTrial('a command that does nothing failed');
  } catch (error) {
    return failedTrial(messageOf(error));
  } finally {
    await worker.close();
  }
}
