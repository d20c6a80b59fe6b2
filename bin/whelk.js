#!/usr/bin/env node
// The files in this folder keep to what Node 12 can parse, so that any Node gets as far as finding Node 26.

async function launch() {
  if (Number.parseInt(process.versions.node, 10) < 26) {
    const { requireNode } = await import('./find-node.js');
    const { handOver } = await import('./hand-over.js');
    return handOver(await requireNode(process.env), process.argv.slice(2));
  }
  if (process.env.WHELK_LAUNCHER) (await import('./hand-over.js')).followLauncher();
  const { existsSync } = process.getBuiltinModule('node:fs');
  const { fileURLToPath } = process.getBuiltinModule('node:url');
  const main = new URL('../dist/main.js', import.meta.url);
  if (!existsSync(main)) throw new Error('Whelk is not built yet. Run `npm run build` in its folder.');

  // Compiled code is kept beside its source, not in the shared temporary folder, where a chore could write to it.
  const { enableCompileCache } = process.getBuiltinModule('node:module');
  if (!enableCompileCache(fileURLToPath(new URL('../.cache/compiled', import.meta.url))).directory) {
    enableCompileCache(`${(await import('./places.js')).userCache(process.env)}/compiled`);
  }
  await import(main.href);
}

launch().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
