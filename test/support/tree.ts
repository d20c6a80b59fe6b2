import { hash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

export interface Item {
  type: 'file' | 'folder' | 'link';
  mode?: number;
  /** A file's digest, or where a link points. */
  content?: string;
  modifiedUs?: number;
}

export type Tree = Record<string, Item>;

/** All that is below a folder, by relative path, in the detail that Undo promises. */
export function treeOf(root: string): Tree {
  const tree: Tree = {};
  function visit(below: string) {
    const path = join(root, below);
    const stats = lstatSync(path, { bigint: true });
    const mode = Number(stats.mode) & 0o7777;
    if (stats.isSymbolicLink()) tree[below] = { type: 'link', content: readlinkSync(path) };
    else if (stats.isFile()) {
      const modifiedUs = Number(stats.mtimeNs / 1000n);
      tree[below] = { type: 'file', mode, content: hash('sha256', readFileSync(path)), modifiedUs };
    } else {
      tree[below] = { type: 'folder', mode };
      for (const name of readdirSync(path).sort()) visit(`${below}/${name}`);
    }
  }
  for (const name of readdirSync(root).sort()) visit(name);
  return tree;
}
