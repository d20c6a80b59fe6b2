// Builds the page in src/web into dist/web, unless nothing that it is made from has changed.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

function digestOfSources(root) {
  const sources = ['src/web', 'src/protocol']
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const digest = createHash('sha256');
  for (const path of [...sources.sort(), join(root, 'package.json'), import.meta.filename]) {
    digest.update(path.slice(root.length)).update(readFileSync(path));
  }
  return digest.digest('hex');
}

export async function buildWeb(root) {
  const outDir = join(root, 'dist', 'web');
  const [stamp, digest] = [join(outDir, '.sources'), digestOfSources(root)];
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  // Under a test runner this is "test", which would bundle React's slow build for development.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  await build({
    root: join(root, 'src', 'web'),
    configFile: false,
    envDir: false,
    logLevel: 'warn',
    build: {
      outDir,
      emptyOutDir: true,
      // The server serves one flat folder, under a policy that allows nothing inline.
      assetsDir: '',
      assetsInlineLimit: 0,
      modulePreload: { polyfill: false },
      target: ['chrome125', 'firefox128', 'safari18'],
      license: { fileName: 'licences.md' },
      reportCompressedSize: false,
      rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
    },
  });
  writeFileSync(stamp, digest);
}
