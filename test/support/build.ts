import { buildIfStale } from '../../build/fresh.js';

/** End-to-end tests run the built program, and unit tests start its built child processes. */
export default function build() {
  return buildIfStale(process.execPath);
}
