import { relative } from 'node:path';
import type { Command } from 'commander';
import { messageOf, Refusal } from '@cadre/domain';
import { asBadConfig } from '../exit-status.js';
import type { Session } from '../session.js';
import { words } from '../terminal/layout.js';
import { sessionsView } from '../views/records.js';
import { sourcesView, teamView } from '../views/workspace.js';
import { apply } from './apply.js';

export function addTeamCommands(program: Command, session: Session): void {
  program
    .command('sources')
    .description('list the sources, their roles and owners, and whom to hire')
    .action(async () => {
      const { sources } = await (await session.api()).workspaces.listSources({});
      session.terminal.show(sourcesView, sources);
    });

  const team = program
    .command('team')
    .description('list the team, or hire for it')
    .action(async () => {
      const [word = 'list'] = team.args;
      if (word !== 'list')
        throw new Refusal('invalid', `unknown command 'team ${word}'; see: cadre team --help`);
      const { loadTeam } = await import('@cadre/config');
      session.terminal.show(teamView, await loadTeam(session.dir).catch(asBadConfig));
    });

  team
    .command('sessions')
    .description("show each member's briefs, and who waits on whom")
    .action(async () => {
      const { sessions } = await (await session.api()).workspaces.listSessions({});
      session.terminal.show(sessionsView, sessions);
    });

  team
    .command('hire <role>')
    .description('write a stock card, and apply it if a server is running')
    .option('--runtime <name>', 'its runtime (default: the one that most of the team uses)')
    .action((role: string, { runtime }: { runtime?: string }) => hire(session, role, runtime));

  // Only now, or the commands above would take this on too.
  team.allowExcessArguments();
}

async function hire(session: Session, role: string, runtime: string | undefined): Promise<void> {
  const { hireMember } = await import('@cadre/config');
  const { id, file } = await hireMember(session.dir, role, runtime);
  const hired = `Hired ${id} in ${relative('.', file)}`;

  const applied = !!(session.env.CADRE_URL || (await session.state.server()));
  if (applied) {
    await apply(session).catch((error: unknown) => {
      throw new Error(`${hired}, but \`cadre apply\` has yet to succeed: ${messageOf(error)}`);
    });
  }
  const sentence = words(`${hired}.`, applied ? 'Applied.' : 'It starts with the next `cadre up`.');
  session.terminal.confirm(sentence, { id, file, applied });
}
