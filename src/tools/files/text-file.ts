import { type Files, READ_BYTES } from '../../files/files.ts';
import { type Decoded, decodeText, encodeText, type TextForm } from '../../files/text.ts';
import { Problem } from '../../protocol/problem.ts';

/** The text that is at the path now: `undefined` if there is no file, or no text. Of a huge file, only the start. */
export async function currentText(files: Files, path: string): Promise<Decoded | undefined> {
  return files.stat(path)?.type === 'file' ? decodeText(await files.readPart(path, 0, READ_BYTES)) : undefined;
}

/** For text that joins what a file already holds. */
export function encodeFor(name: string, text: string, form: TextForm): Buffer {
  const bytes = encodeText(text, form);
  if (bytes) return bytes;
  const lacking = [...new Set(text)].find((character) => !encodeText(character, form));
  throw new Problem(
    `${name} is in ${form.encoding}, which has no "${lacking}". Write the whole file to make it UTF-8.`,
  );
}
