import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { join } from 'node:path';
import { ROOT, say, WINDOWS } from './places.js';

const PASSED_ON = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Gives this process's place to `whelk` on the given Node. */
export function handOver(node, args) {
  const argv = [join(ROOT, 'bin', 'whelk.js'), ...args];
  if (process.execve && !WINDOWS) process.execve(node, [node, ...argv], process.env);

  // The channel carries nothing. The system closes it when this process dies, however that happens.
  const child = spawn(node, argv, {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    env: { ...process.env, WHELK_LAUNCHER: '1' },
  });
  // On Windows the console tells the child itself, and `kill` would end it on the spot.
  for (const signal of PASSED_ON) process.on(signal, () => WINDOWS || child.kill(signal));
  child.on('error', (error) => {
    say(`Whelk could not start ${node}: ${error.message}. Set WHELK_NODE to a Node 26 that you may run.`);
    process.exit(1);
  });
  child.on('exit', (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
}

/** In the child of `handOver`: a kill of the launcher is a kill of Whelk. */
export function followLauncher() {
  delete process.env.WHELK_LAUNCHER;
  if (!process.send) return;
  const die = () => process.kill(process.pid, 'SIGKILL');
  if (!process.connected) die();
  process.on('disconnect', die);
  process.channel.unref();
}
