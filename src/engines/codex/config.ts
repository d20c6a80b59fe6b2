import type { Connection } from '../../models/model.ts';
import { APIS } from '../../protocol/provider-kinds.ts';

/** Most models see other tools only inside Codex's own script tool, which would bypass the story. */
export const NAMESPACE = 'whelk';
export const KEY_VARIABLE = 'WHELK_CODEX_KEY';

const RETRIES = 2;

/** All of Codex's own that could act, or that adds to the prompt. */
const FEATURES_OFF = `shell_tool unified_exec view_image apps plugins browser_use browser_use_external computer_use
  in_app_browser hooks multi_agent multi_agent_v2 goals image_generation sleep_tool tool_suggest model_catalog_lookup
  memories code_mode_only shell_snapshot unbounded_connection_retries daemon_auto_start`.split(/\s+/);

const SETTINGS = {
  cli_auth_credentials_store: 'file',
  check_for_update_on_startup: false,
  'analytics.enabled': false,
  'feedback.enabled': false,
  'history.persistence': 'none',
  web_search: 'disabled',
  sandbox_mode: 'read-only',
  approval_policy: 'never',
  project_doc_max_bytes: 0,
  project_root_markers: [],
  include_permissions_instructions: false,
  include_environment_context: false,
  'agents.enabled': false,
  'skills.include_instructions': false,
  'skills.bundled.enabled': false,
  'tools.experimental_request_user_input.enabled': false,
  'features.code_mode.enabled': false,
  'features.code_mode.direct_only_tool_namespaces': [NAMESPACE],
  ...Object.fromEntries(FEATURES_OFF.map((name) => [`features.${name}`, false])),
};

/** A connection with a key or an address of its own never gets the sign-in, so no setting can send that elsewhere. */
export const usesSignIn = ({ provider, key }: Connection): boolean => key === undefined && !provider.baseUrl;

function ownServer({ provider, key }: Connection): Record<string, unknown> {
  const server = {
    name: 'Whelk',
    base_url: provider.baseUrl ?? APIS.openai.baseUrl,
    wire_api: 'responses',
    request_max_retries: 0,
    stream_max_retries: RETRIES,
    ...(key !== undefined && { env_key: KEY_VARIABLE }),
  };
  const entries = Object.entries(server).map(([name, value]) => [`model_providers.whelk.${name}`, value]);
  return { model_provider: 'whelk', ...Object.fromEntries(entries) };
}

/** Codex's `config.toml`. These values read the same in JSON and in TOML. */
export function configText(connection: Connection): string {
  return Object.entries({ ...SETTINGS, ...(usesSignIn(connection) ? {} : ownServer(connection)) })
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join('');
}
