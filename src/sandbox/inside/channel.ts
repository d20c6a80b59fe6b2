import { MAX_CALLS_AT_ONCE } from '../limits.ts';
import { LineReader } from '../lines.ts';

// An `import` of a built-in module evaluates all of its lazy exports, which slows the start.
const { read, readSync, writeSync } = process.getBuiltinModule('node:fs');
const { exit } = process;
const { Buffer: Bytes } = globalThis;

const READ_BYTES = 2 ** 16;
/** Half of the calls that may be out, so that Whelk works on one half while the script works on the other. */
const FRAMES_PER_WRITE = MAX_CALLS_AT_ONCE / 2;

/** The process's end of the channel. It blocks, which is quickest, and holds back a script that floods Whelk. */
export class Channel {
  readonly #buffer = Bytes.allocUnsafeSlow(READ_BYTES);
  readonly #reader = new LineReader(() => Number.POSITIVE_INFINITY);
  readonly #inbox: string[] = [];
  #outbox = '';
  #posted = 0;
  #isListening = false;

  post(frame: string): void {
    this.#outbox += `${frame}\n`;
    if (++this.#posted >= FRAMES_PER_WRITE) this.flush();
  }

  flush(): void {
    if (this.#outbox === '') return;
    const bytes = Bytes.from(this.#outbox);
    [this.#outbox, this.#posted] = ['', 0];
    for (let sent = 0; sent < bytes.length; ) sent += writeSync(1, bytes, sent);
  }

  next(): string | undefined {
    return this.#inbox.shift();
  }

  /** Blocks until some bytes have come. */
  wait(): void {
    this.#take(readSync(0, this.#buffer, 0, READ_BYTES, null));
  }

  get isListening(): boolean {
    return this.#isListening;
  }

  /** Like `wait`, and lets timers fire meanwhile. */
  listen(then: () => void): void {
    if (this.#isListening) return;
    this.#isListening = true;
    read(0, this.#buffer, 0, READ_BYTES, null, (error, count) => {
      this.#isListening = false;
      this.#take(error ? 0 : count);
      then();
    });
  }

  /** Sends the last frame and never returns, so that no more of the script runs. Whelk reads the peak memory, then kills. */
  close(frame: string): never {
    try {
      this.post(frame);
      this.flush();
      while (readSync(0, this.#buffer, 0, READ_BYTES, null) > 0);
    } finally {
      exit(0);
    }
    return exit(0);
  }

  #take(count: number): void {
    if (count === 0) exit(0);
    this.#reader.push(this.#buffer.subarray(0, count), (line) => this.#inbox.push(line));
  }
}
