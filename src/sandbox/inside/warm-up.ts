import { wrap } from '../wrapper.ts';
import { Calls } from './calls.ts';
import { Random } from './random.ts';
import { awaitInside, clipped, readable } from './values.ts';

const { Script } = process.getBuiltinModule('node:vm');
const { writeSync } = process.getBuiltinModule('node:fs');
const { setImmediate, clearImmediate } = globalThis;
const NOTHING = Buffer.alloc(0);

const ROUNDS = 50;

/** V8 compiles a function when it is first called. This has that done while the process still waits for its job. */
export function warmUp(): void {
  const calls = new Calls(
    () => {},
    () => {
      throw new Error('too long');
    },
  );
  const tools = calls.tools(undefined) as { Any(input: object): unknown };
  for (let step = 1; step <= ROUNDS; step++) {
    tools.Any({ step, text: 'text' });
    calls.answer(`d${step} {}`);
  }
  new Random().seed('0');
  void awaitInside(new Script(wrap('return 0')).runInThisContext()());
  clipped(readable({ list: [1] }).text);
  clearImmediate(setImmediate(() => {}));
  writeSync(1, NOTHING, 0);
}
