// The sealed process uses this reader too, after its global `Buffer` is gone.
const { Buffer: Bytes } = globalThis;

const NEWLINE = 0x0a;

/** Cuts a stream of bytes into lines. A line's first byte sets how long it may grow. */
export class LineReader {
  readonly #maxBytes: (first: number) => number;
  #held: Buffer = Bytes.alloc(0);
  #heldBytes = 0;

  constructor(maxBytes: (first: number) => number) {
    this.#maxBytes = maxBytes;
  }

  /** Hands over each finished line. Returns the first byte of a line that outgrew its cap, after which the reader is spent. */
  push(chunk: Buffer, take: (line: string) => void): number | undefined {
    for (let start = 0; start < chunk.length; ) {
      const found = chunk.indexOf(NEWLINE, start);
      const end = found < 0 ? chunk.length : found;
      const first = (this.#heldBytes > 0 ? this.#held[0] : chunk[start]) ?? NEWLINE;
      if (this.#heldBytes + end - start > this.#maxBytes(first)) return first;
      if (found >= 0 && this.#heldBytes === 0) take(chunk.toString('utf8', start, end));
      else {
        this.#hold(chunk.subarray(start, end));
        if (found >= 0) take(this.#release());
      }
      start = end + 1;
    }
    return undefined;
  }

  // One growing buffer: a list of chunks would cost an object for each byte of a line that arrives byte by byte.
  #hold(bytes: Buffer): void {
    const needed = this.#heldBytes + bytes.length;
    if (needed > this.#held.length) {
      const grown = Bytes.allocUnsafe(Math.max(needed, this.#held.length * 2));
      this.#held.copy(grown, 0, 0, this.#heldBytes);
      this.#held = grown;
    }
    this.#heldBytes += bytes.copy(this.#held, this.#heldBytes);
  }

  #release(): string {
    const line = this.#held.toString('utf8', 0, this.#heldBytes);
    this.#held = Bytes.alloc(0);
    this.#heldBytes = 0;
    return line;
  }
}
