import {
  AccessRole,
  CreateTokenResponseSchema,
  nameOf,
  TokenState,
  TokenSummarySchema,
  WorkspaceSummarySchema,
  type CreateTokenResponse,
  type ListWorkspacesResponse,
  type TokenSummary,
  type WorkspaceSummary,
} from '@cadre/contracts';
import { bareName, grantFlags } from '@cadre/domain';
import { fields, lines, paragraphs, table, words } from '../terminal/layout.js';
import { bold, dim, yellow } from '../terminal/style.js';
import type { View } from '../terminal/terminal.js';
import { timeText } from './issue.js';
import { messageJson } from './message-json.js';

export const newTokenView: View<CreateTokenResponse> = {
  json: (created) => messageJson(CreateTokenResponseSchema, created),
  text: ({ id, token, expires }) =>
    lines(
      fields({ Id: id, Token: token, Expires: timeText(expires) || 'never' }),
      dim('It is shown only now. Use it as CADRE_TOKEN.'),
    ),
};

export const tokensView: View<TokenSummary[]> = {
  json: (tokens) => tokens.map((token) => messageJson(TokenSummarySchema, token)),
  text: (tokens) =>
    table(
      ['Id', 'User', 'Role', 'Groups', 'Made by', 'Expires', 'State'],
      tokens.map(({ id, user, role, groups, creator, expires, state }) => [
        ...[id, user, nameOf(AccessRole, role), groups.join(', '), bareName(creator)],
        timeText(expires) || 'never',
        state === TokenState.ACTIVE ? '' : nameOf(TokenState, state),
      ]),
    ).trim() || 'No tokens. Make one with: cadre token create USER --role ROLE',
};

export const workspaceView: View<WorkspaceSummary> = {
  json: (workspace) => messageJson(WorkspaceSummarySchema, workspace),
  text: (workspace) => {
    const { name, grants, maxRuns, withdrawn } = workspace;
    const granted = grants && (grantFlags(grants).join(' ') || 'nothing');
    return lines(
      words(bold(name), dim(stateOf(workspace))),
      fields({
        Granted: granted ?? "what the operator's own config for it names",
        'Runs at once': maxRuns > 0 && String(maxRuns),
        Withdrawn: withdrawn && yellow(grantFlags(withdrawn).join(' ')),
        Next:
          withdrawn &&
          'it is paused; its admin applies a config without that, and runs: cadre resume',
      }),
    );
  },
};

export const workspacesView: View<WorkspaceSummary[]> = {
  json: (workspaces) => workspaces.map((each) => workspaceView.json(each)),
  text: (workspaces) =>
    table(
      ['Workspace', 'Your role', 'Runs at once', 'State'],
      workspaces.map((each) => [
        each.name,
        nameOf(AccessRole, each.role),
        each.maxRuns > 0 ? String(each.maxRuns) : '',
        stateOf(each),
      ]),
    ).trim() || 'You have a role in no workspace. An admin gives one under access in cadre.yaml.',
};

export const callerView: View<ListWorkspacesResponse> = {
  json: ({ user, groups, operator, workspaces }) => ({
    ...{ user, groups, operator },
    workspaces: workspacesView.json(workspaces),
  }),
  text: ({ user, groups, operator, workspaces }) =>
    paragraphs(
      fields({ User: words(bold(user), operator && '(the operator)'), Groups: groups.join(', ') }),
      workspacesView.text(workspaces),
    ),
};

function stateOf({ archived, withdrawn, paused, configVersion }: WorkspaceSummary): string {
  if (archived) return 'archived';
  if (withdrawn) return 'beyond its grants';
  if (paused) return 'paused until: cadre resume';
  return configVersion === 0 ? 'no config yet' : '';
}
