import type { Command } from 'commander';
import { AccessRole } from '@cadre/contracts';
import { asBadConfig } from '../exit-status.js';
import type { Session } from '../session.js';
import { fields, lines } from '../terminal/layout.js';
import { dim } from '../terminal/style.js';
import type { View } from '../terminal/terminal.js';
import { choice, repeated } from './arguments.js';

const tokenView: View<{ id: string; token: string }> = {
  json: ({ id, token }) => ({ id, token }),
  text: ({ id, token }) =>
    lines(fields({ Id: id, Token: token }), dim('It is shown only now. Use it as CADRE_TOKEN.')),
};

export function addWorkspaceCommands(program: Command, session: Session): void {
  program
    .command('apply')
    .description("record the folder's config and team")
    .action(async () => {
      const applied = await apply(session);
      const { workspace, configVersion, changed } = applied;
      session.terminal.confirm(
        changed
          ? `Applied version ${configVersion} of ${workspace}.`
          : `Nothing changed: ${workspace} stays at version ${configVersion}.`,
        applied,
      );
    });

  const setPaused = (paused: boolean, sentence: string) => async (): Promise<void> => {
    await (await session.api()).workspaces.setPaused({ paused });
    session.terminal.confirm(sentence, { paused });
  };
  program
    .command('pause')
    .description('start no new runs')
    .action(setPaused(true, 'Paused. Live runs go on; new ones wait for: cadre resume'));
  program.command('resume').description('start runs again').action(setPaused(false, 'Resumed.'));

  const token = program.command('token').description('make and revoke tokens');
  token
    .command('create <user>')
    .description('make a token for a person or a service')
    .addOption(choice('--role <role>', 'what it may do', AccessRole).makeOptionMandatory())
    .addOption(repeated('--group <name>', 'a group that the user is in'))
    .action(async (user: string, { role, group }: { role: AccessRole; group?: string[] }) => {
      const { workspaces } = await session.api();
      session.terminal.show(tokenView, await workspaces.createToken({ user, role, groups: group }));
    });
  token
    .command('revoke <id>')
    .description('stop a token from working')
    .action(async (id: string) => {
      await (await session.api()).workspaces.revokeToken({ id });
      session.terminal.confirm(`Revoked ${id}.`, { id, revoked: true });
    });
}

export async function apply(
  session: Session,
): Promise<{ workspace: string; configVersion: number; changed: boolean }> {
  const { name: workspace, config } = await session.folder();
  const { workspaces } = await session.api(workspace);
  const { configVersion, changed } = await workspaces.applyConfig({ config }).catch(asBadConfig);

  // Later commands in this folder follow a workspace that `cadre.yaml` has renamed.
  const server = await session.state.server();
  if (server && !session.namedWorkspace && !session.env.CADRE_URL) {
    await session.state.recordServer({ ...server, workspace });
  }
  return { workspace, configVersion, changed };
}
