import type { AcpRuntime, Plain } from '@cadre/contracts';
import type { AcpProfile } from '@cadre/domain';
import { SERVER_NAME } from '../mcp/tool-access.js';

/** How to make a known agent work unattended in a scratch home. */
export interface Profile {
  readonly variables?: Readonly<Record<string, string>>;
  /** By path in the home. */
  readonly files?: Readonly<Record<string, string>>;
  /** Sent with the request that opens a session. */
  readonly meta?: Record<string, unknown>;
  /** Where in the home it keeps its sessions, and no login. */
  readonly sessions: readonly string[];
  /** The protocol counts cost for a whole session. This agent counts from the start of its process. */
  readonly costRestarts?: boolean;
}

// A guarded run has no checkout, so no settings of a project name any server but Cadre's.
const GEMINI_GUARD = `[[rule]]
toolName = "*"
decision = "deny"
priority = 100

[[rule]]
mcpName = "*"
toolName = "*"
decision = "allow"
priority = 200
`;

/** With `refusing`, each is told in its own way to offer its model none of its own tools. */
const PROFILES: Readonly<
  Record<AcpProfile, (refusing: boolean, settings: Plain<AcpRuntime>) => Profile>
> = {
  claude: (refusing) => ({
    variables: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    meta: { disableBuiltInTools: refusing },
    sessions: ['.claude/projects'],
    costRestarts: true,
  }),
  codex: (refusing) => ({
    variables: {
      DEFAULT_AUTH_REQUEST: JSON.stringify({ methodId: 'api-key' }),
      // Cadre's sandbox takes the place of its own.
      INITIAL_AGENT_MODE: refusing ? 'read-only' : 'agent-full-access',
      NO_BROWSER: '1',
    },
    sessions: ['.codex/sessions'],
  }),
  gemini: (refusing, { variables }) => ({
    variables: { GEMINI_CLI_NO_RELAUNCH: 'true', GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    files: {
      '.gemini/settings.json': JSON.stringify({
        security: {
          auth: {
            selectedType: variables.GOOGLE_GENAI_USE_VERTEXAI ? 'vertex-ai' : 'gemini-api-key',
          },
        },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
      '.gemini/policies/cadre.toml': refusing ? GEMINI_GUARD : '',
    },
    sessions: ['.gemini/tmp', '.gemini/projects.json'],
  }),
  opencode: (refusing) => ({
    variables: {
      OPENCODE_DISABLE_AUTOUPDATE: 'true',
      ...(refusing && {
        OPENCODE_PERMISSION: JSON.stringify({ '*': 'deny', [`${SERVER_NAME}_*`]: 'allow' }),
      }),
    },
    sessions: ['storage', 'opencode.db', 'opencode.db-wal'].map(
      (name) => `.local/share/opencode/${name}`,
    ),
  }),
};

export function profileFor(settings: Plain<AcpRuntime>, refusing: boolean): Profile {
  if (settings.profile === '') return { sessions: ['.local/state'] };
  return PROFILES[settings.profile as AcpProfile](refusing, settings);
}
