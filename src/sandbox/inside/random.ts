const MAX_RANDOM_BYTES = 65_536;
/** The first outputs still resemble the seed. */
const DISCARDED_WORDS = 16;

/** Random values that a seed repeats, from the generator sfc32. They are not fit for keys. */
export class Random {
  #a = 0;
  #b = 0;
  #c = 0;
  #counter = 0;

  seed(hex: string): void {
    const word = (at: number) => Number.parseInt(hex.slice(at * 8, at * 8 + 8), 16) | 0;
    [this.#a, this.#b, this.#c, this.#counter] = [word(0), word(1), word(2), word(3)];
    for (let count = 0; count < DISCARDED_WORDS; count++) this.#word();
  }

  fraction(): number {
    return ((this.#word() >>> 5) * 2 ** 26 + (this.#word() >>> 6)) / 2 ** 53;
  }

  fill<View>(view: View): View {
    if (!ArrayBuffer.isView(view) || view.byteLength > MAX_RANDOM_BYTES) {
      throw new TypeError('getRandomValues takes a typed array of at most 65,536 bytes.');
    }
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    for (let at = 0; at < bytes.length; at++) bytes[at] = this.#word();
    return view;
  }

  uuid(): string {
    return 'xxxxxxxx-xxxx-4xxx-vxxx-xxxxxxxxxxxx'.replace(/[xv]/g, (place) =>
      (place === 'x' ? this.#word() & 15 : 8 | (this.#word() & 3)).toString(16),
    );
  }

  #word(): number {
    const sum = (this.#a + this.#b + this.#counter) | 0;
    this.#counter = (this.#counter + 1) | 0;
    this.#a = this.#b ^ (this.#b >>> 9);
    this.#b = (this.#c + (this.#c << 3)) | 0;
    this.#c = (((this.#c << 21) | (this.#c >>> 11)) + sum) | 0;
    return sum >>> 0;
  }
}
