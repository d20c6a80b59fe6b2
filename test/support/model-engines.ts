import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { MockModel } from './model.ts';

const MODULES = join(import.meta.dirname, '../programs/engines/node_modules');

/** The real Codex, as the launcher that Node runs, and the folder of the real Claude Agent SDK, whose entry is `sdk.mjs`. */
export const CODEX = join(MODULES, '@openai/codex/bin/codex.js');
export const CLAUDE_SDK = join(MODULES, '@anthropic-ai/claude-agent-sdk');

/** As `needs`, for a suite that runs Codex or Claude Code. */
export function needsEngines(suite: string): [string, { skip: boolean }] {
  return existsSync(CODEX) && existsSync(CLAUDE_SDK)
    ? [suite, { skip: false }]
    : [`${suite} (needs Codex and the Claude Agent SDK: npm ci in test/programs/engines)`, { skip: true }];
}

/** Variables with which a program can reach loopback only. Whatever else it tries is refused, and listed in `server.others`. */
export const loopbackOnly = (server: MockModel) => ({
  ...{ HTTP_PROXY: server.origin, HTTPS_PROXY: server.origin, ALL_PROXY: server.origin },
  NO_PROXY: '127.0.0.1',
});

export const PLANTED_KEY = 'sk-planted-4f9a7c21d0e8b356';

/** For each kind of provider, a model's name that its client knows. */
const MODELS = {
  anthropic: 'claude-sonnet-4-5',
  openai: 'gpt-5',
  google: 'gemini-2.5-pro',
  'openai-compatible': 'one',
  codex: 'gpt-5.5',
  'claude-code': 'claude-sonnet-4-5',
};
export type EngineKind = keyof typeof MODELS;
export const ENGINE_KINDS = Object.keys(MODELS) as EngineKind[];

/** The settings and variables for `makePlace` that put the real client of that kind in front of the mock, named as its kind. */
export function engineOn(server: MockModel, kind: EngineKind, more: object = {}) {
  const program = { codex: CODEX, 'claude-code': CLAUDE_SDK }[kind as string];
  const models = kind === 'openai-compatible' ? { one: { tools: true, images: true } } : {};
  const provider = { kind, baseUrl: server.url, apiKeyEnv: 'MOCK_KEY', program, models, ...more };
  return {
    settings: { model: `${kind}/${MODELS[kind]}`, providers: { [kind]: provider } },
    env: { MOCK_KEY: PLANTED_KEY, ...loopbackOnly(server) },
  };
}
