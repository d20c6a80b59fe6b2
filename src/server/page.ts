import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Handler } from 'hono';
import { Problem } from '../protocol/problem.ts';
import { PACKAGE_ROOT } from '../store/package.ts';

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.woff2': 'font/woff2',
  '.svg': 'image/svg+xml',
};

/** Serves the built page from memory, so no request names a path on the disk. */
export function servePage(): Handler {
  const folder = join(PACKAGE_ROOT, 'dist', 'web');
  const files = new Map(
    (existsSync(folder) ? readdirSync(folder) : [])
      .filter((name) => extname(name) in TYPES)
      .map((name) => [name, readFileSync(join(folder, name))]),
  );
  const zipped = new Map<string, Buffer<ArrayBuffer>>();

  return (context) => {
    if (files.size === 0) throw new Problem('The app has not been built. Run `npm run build`, then start Whelk again.');
    const name = context.req.path.slice(1) || 'index.html';
    const bytes = files.get(name);
    if (!bytes) return context.notFound();
    context.header('Content-Type', TYPES[extname(name)]);
    context.header('Vary', 'Accept-Encoding');
    // Every other file has its digest in its name.
    if (name !== 'index.html') context.header('Cache-Control', 'private, max-age=31536000, immutable');
    if (!context.req.header('accept-encoding')?.includes('gzip')) return context.body(bytes);
    context.header('Content-Encoding', 'gzip');
    return context.body(zipped.getOrInsertComputed(name, () => gzipSync(bytes)));
  };
}
