import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';

/** Git keeps no times and few modes, and Undo goes by both, so a kept home is one file. */
export function pack(root: string, notes: object): Buffer {
  const entries = readdirSync(root, { recursive: true, encoding: 'utf8' }).map((path) => {
    const stats = lstatSync(join(root, path), { bigint: true });
    const bytes = stats.isFile() ? readFileSync(join(root, path), 'base64') : undefined;
    return { path, mode: Number(stats.mode) & 0o777, modifiedUs: Number(stats.mtimeNs / 1000n), bytes };
  });
  return brotliCompressSync(JSON.stringify({ root, entries, ...notes }));
}

/** A record names its work folders by their whole paths, so those are changed to where they now are. */
function relocate(file: string, from: string, to: string) {
  using record = new DatabaseSync(file);
  const columns = record
    .prepare(
      `SELECT t.name AS tbl, c.name AS col FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.type = 'TEXT'`,
    )
    .all();
  for (const { tbl, col } of columns)
    record.prepare(`UPDATE "${tbl}" SET "${col}" = replace("${col}", ?1, ?2) WHERE instr("${col}", ?1)`).run(from, to);
}

export function unpack(archive: Buffer, root: string) {
  const { entries, ...notes } = JSON.parse(String(brotliDecompressSync(archive)));
  for (const { path, mode, modifiedUs, bytes } of entries) {
    const target = join(root, path);
    mkdirSync(bytes === undefined ? target : dirname(target), { recursive: true });
    if (bytes !== undefined) writeFileSync(target, bytes, 'base64');
    if (/\.(db|backup)$/.test(path)) relocate(target, notes.root, root);
    chmodSync(target, mode);
    utimesSync(target, (modifiedUs + 0.5) / 1e6, (modifiedUs + 0.5) / 1e6);
  }
  return notes;
}
