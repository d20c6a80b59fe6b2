import type { Connection } from '../../models/model.ts';
import type { Environment } from '../../store/home.ts';
import type { Store } from '../../store/store.ts';
import { passedVariables } from '../child.ts';
import type { EngineTurn } from '../engine.ts';
import { SERVER } from './tools.ts';

/** A call may wait for the person, so Claude Code's own timers are set as far off as they go. */
const NEVER_MS = String(2 ** 31 - 1);

/** Claude Code tells the model of its own folder, which is in Whelk's home, where every call is refused. */
const OWN_FOLDER = 'Ignore the "primary working directory". A relative path starts in the first work folder.';

const VARIABLES = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
  CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: '1',
  CLAUDE_CODE_NO_MODEL_FALLBACK: '1',
  CLAUDE_CODE_MAX_RETRIES: '2',
  ENABLE_CLAUDEAI_MCP_SERVERS: 'false',
  ENABLE_TOOL_SEARCH: 'false',
  MCP_TOOL_TIMEOUT: NEVER_MS,
  CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: NEVER_MS,
  // By default these cut off the declarations in `run_script`, and put a long answer into a file that the model cannot read.
  CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH: '100000',
  MAX_MCP_OUTPUT_TOKENS: '200000',
};

/** With a key, Claude Code gets an empty home. Without one it gets the person's, and finds its own sign-in there. */
function variablesOf(store: Store, { provider, key }: Connection, scratch: string): Environment {
  const own = { HOME: store.userHome, USERPROFILE: store.userHome, CLAUDE_CONFIG_DIR: store.env.CLAUDE_CONFIG_DIR };
  const keyed = {
    HOME: scratch,
    USERPROFILE: scratch,
    CLAUDE_CONFIG_DIR: scratch,
    ANTHROPIC_API_KEY: key,
    ANTHROPIC_BASE_URL: provider.baseUrl?.replace(/(\/v1)?\/*$/, ''),
  };
  return {
    ...passedVariables(store.env),
    ...VARIABLES,
    CLAUDE_CODE_TMPDIR: scratch,
    ...(key === undefined ? own : keyed),
  };
}

/** Claude Code with nothing of its own: no tools, settings, hooks, memory, `@file` or record of the chat. */
export function closedOptions(store: Store, turn: EngineTurn, scratch: string): object {
  const allowedTools = turn.tools.map(({ name }) => `mcp__${SERVER}__${name}`);
  // This hook sees every call. Whelk's own pass the gate inside their handler.
  async function onlyOurs({ tool_name }: { tool_name: string }): Promise<object> {
    const permissionDecision = allowedTools.includes(tool_name) ? 'allow' : 'deny';
    return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision } };
  }
  return {
    model: turn.model.name,
    systemPrompt: `${turn.system}\n${OWN_FOLDER}`,
    cwd: scratch,
    allowedTools,
    env: variablesOf(store, turn.model.connection, scratch),
    tools: [],
    skills: [],
    settingSources: [],
    strictMcpConfig: true,
    verbatimPrompts: true,
    persistSession: false,
    includePartialMessages: true,
    permissionMode: 'dontAsk',
    hooks: { PreToolUse: [{ hooks: [onlyOurs] }] },
  };
}
