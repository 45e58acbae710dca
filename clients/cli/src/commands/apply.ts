import type { Command } from 'commander';
import { asBadConfig } from '../exit-status.js';
import type { Session } from '../session.js';

export function addApplyCommands(program: Command, session: Session): void {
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
