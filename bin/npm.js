import { spawnSync } from 'node:child_process';
import { WINDOWS } from './places.js';

/** Runs the person's npm, with their settings, and lets through only its errors. True if it succeeded. */
export function runNpm(args, { cwd, env, node = process.execPath }) {
  const all = [...args, '--loglevel=error', '--global=false', '--dry-run=false', '--json=false'];
  const options = { cwd, env, stdio: ['ignore', 'ignore', 2] };
  const { status } = /npm-cli\.js$/.test(env.npm_execpath || '')
    ? spawnSync(node, [env.npm_execpath, ...all], options)
    : spawnSync('npm', all, { ...options, shell: WINDOWS });
  return status === 0;
}
