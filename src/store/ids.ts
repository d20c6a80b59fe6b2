// Without 0, o, 1 and l, which are misread when an id is typed.
const ALPHABET = '23456789abcdefghijkmnpqrstuvwxyz';
const ID_LENGTH = 10;

/** The first letter says what it names: a chat, turn, run, direct call, question or process. */
export function newId(prefix: 'c' | 't' | 'r' | 'd' | 'q' | 'p'): string {
  let id: string = prefix;
  for (const byte of crypto.getRandomValues(new Uint8Array(ID_LENGTH))) id += ALPHABET[byte % ALPHABET.length];
  return id;
}
