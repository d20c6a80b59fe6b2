import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Connection } from '../../models/model.ts';
import { UsageProblem } from '../../protocol/problem.ts';
import type { Store } from '../../store/store.ts';
import { checkVersion, needProgram } from '../programs.ts';

/** The SDK is not installed with Whelk, so these are the parts of its types that Whelk uses. */
export interface Sdk {
  query(request: { prompt: string; options: object }): AsyncIterable<SdkMessage> & { close(): void };
}

export interface Tokens {
  input_tokens?: number;
  output_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
}

export interface StreamEvent {
  type: string;
  delta?: { type?: string; text?: string };
  message?: { usage?: Tokens };
  usage?: Tokens;
}

export type SdkMessage =
  | { type: 'stream_event'; event: StreamEvent }
  | { type: 'assistant'; error?: string }
  | { type: 'system'; subtype: string; error_status?: number | null; retry_delay_ms?: number }
  | {
      type: 'result';
      subtype: string;
      is_error: boolean;
      result?: string;
      api_error_status?: number | null;
      total_cost_usd: number;
    };

function versionBeside(file: string): string | undefined {
  try {
    return JSON.parse(readFileSync(join(dirname(file), 'package.json'), 'utf8')).version;
  } catch {
    return undefined;
  }
}

/** The SDK's file. An older SDK would pass over the options that keep Claude Code from reading files by itself. */
export function needSdk(store: Store, { name, provider, key }: Connection): string {
  if (provider.baseUrl && key === undefined) {
    throw new UsageProblem(
      `"${name}" has a "baseUrl" and no key, and Whelk does not let your Claude sign-in go there. Give it a key with \`whelk connect model\`.`,
    );
  }
  const file = needProgram(store, 'claude-code', provider);
  checkVersion('claude-code', versionBeside(file));
  return file;
}

export const loadSdk = (file: string): Promise<Sdk> => import(pathToFileURL(file).href);
