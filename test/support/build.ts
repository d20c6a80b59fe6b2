import { execFileSync } from 'node:child_process';

/** End-to-end tests run the built program, and unit tests start its built child processes. */
export default function build() {
  execFileSync(process.execPath, ['build/build.js'], { stdio: 'inherit' });
}
