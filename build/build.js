// Bundles src/ into dist/: main.js, and one self-contained file for each `*.entry.ts`,
// which are the programs that Whelk starts as processes or workers. WHELK_BUILD=core leaves out the app's page.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildWeb } from './web.js';

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

// Every start needs these, and one bundled file loads faster than their many small ones.
const BUNDLED = ['zod', 'commander', 'jsonc-parser'];

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node26',
  mainFields: ['module', 'main'],
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  outdir: 'dist',
  logLevel: 'warning',
};

const entries = readdirSync(join(root, 'src'), { recursive: true })
  .filter((path) => path.endsWith('.entry.ts'))
  .map((path) => ({ in: join('src', path), out: basename(path, '.entry.ts') }));

rmSync(join(root, 'dist', 'chunks'), { recursive: true, force: true });
await Promise.all([
  build({ ...common, entryPoints: ['src/main.ts'], splitting: true, chunkNames: 'chunks/[name]-[hash]' }),
  build({ ...common, entryPoints: entries, banner: {} }),
  process.env.WHELK_BUILD !== 'core' && buildWeb(root),
]);
