import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { codeOf, Problem, UsageProblem } from '../protocol/problem.ts';
import type { Provider } from '../protocol/settings/models.ts';
import { PACKAGE_ROOT } from '../store/package.ts';
import type { Store } from '../store/store.ts';

const INSTALL_TIMEOUT_MS = 20 * 60_000;

export type ProgramKind = 'codex' | 'claude-code';

/** `version` is the one that Whelk installs and is tested with. */
export const PROGRAMS = {
  codex: { title: 'Codex', package: '@openai/codex', file: 'bin/codex.js', version: '0.177.3', least: '0.159.0' },
  'claude-code': {
    title: 'the Claude Agent SDK',
    package: '@anthropic-ai/claude-agent-sdk',
    file: 'sdk.mjs',
    version: '0.3.358',
    least: '0.3.358',
  },
} as const;

const installFolder = (store: Store, kind: ProgramKind): string => join(store.home, 'programs', kind);

/** Whelk's own copy comes first, since it is installed only where the person's would not do. */
function* candidates(store: Store, kind: ProgramKind): Generator<string> {
  const inside = (modules: string): string => join(modules, PROGRAMS[kind].package, PROGRAMS[kind].file);
  yield inside(join(installFolder(store, kind), 'node_modules'));
  for (const folder of (store.env.PATH ?? store.env.Path ?? '').split(delimiter).filter(isAbsolute)) {
    if (kind === 'codex') yield join(folder, process.platform === 'win32' ? 'codex.exe' : 'codex');
    // Where npm keeps the packages whose commands are in that folder.
    yield* ['../lib/node_modules', 'node_modules', '..'].map((modules) => inside(join(folder, modules)));
  }
  yield inside(join(PACKAGE_ROOT, '..'));
}

/** The file to start or to import, if there is one. */
export function findProgram(
  store: Store,
  kind: ProgramKind,
  { program }: Pick<Provider, 'program'>,
): string | undefined {
  const paths = program ? [join(program, PROGRAMS[kind].file), program] : candidates(store, kind);
  for (const path of paths) if (isAbsolute(path) && existsSync(path)) return realpathSync(path);
  return undefined;
}

export function needProgram(store: Store, kind: ProgramKind, provider: Provider): string {
  const path = findProgram(store, kind, provider);
  if (path) return path;
  const { title } = PROGRAMS[kind];
  throw new UsageProblem(
    provider.program
      ? `Whelk cannot find ${title} at ${provider.program}. Give "program" an absolute path, or leave it out.`
      : `Whelk cannot find ${title} on this computer. Install it with \`whelk connect model ${kind} --install\`.`,
  );
}

export function checkVersion(kind: ProgramKind, version: string | undefined): void {
  const { title, least } = PROGRAMS[kind];
  if (version && version.localeCompare(least, 'en', { numeric: true }) >= 0) return;
  throw new Problem(
    `Whelk needs ${title} ${least} or later, and found ${version ?? 'an unknown version'}. Update it, or run \`whelk connect model ${kind} --install\`.`,
  );
}

/** Installs into Whelk's home with the person's own npm, whole or not at all. No install script is run. */
export async function installProgram(store: Store, kind: ProgramKind, signal: AbortSignal): Promise<void> {
  const { title, package: name, version } = PROGRAMS[kind];
  const [folder, draft] = [installFolder(store, kind), `${installFolder(store, kind)}.${process.pid}.tmp`];
  mkdirSync(draft, { recursive: true });
  try {
    writeFileSync(join(draft, 'package.json'), JSON.stringify({ private: true, dependencies: { [name]: version } }));
    const args = ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--no-global', '--include=optional'];
    const shell = process.platform === 'win32';
    await promisify(execFile)('npm', args, { cwd: draft, env: store.env, signal, shell, timeout: INSTALL_TIMEOUT_MS });
    rmSync(folder, { recursive: true, force: true });
    renameSync(draft, folder);
  } catch (error) {
    signal.throwIfAborted();
    const code = /npm error code (\w+)/.exec((error as { stderr?: string }).stderr ?? '')?.[1];
    const why = codeOf(error) === 'ENOENT' ? 'npm is not on the PATH' : `npm failed${code ? ` with ${code}` : ''}`;
    throw new Problem(
      `Whelk could not install ${title}: ${why}. Try again, or run \`npm install -g ${name}\` yourself.`,
    );
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
