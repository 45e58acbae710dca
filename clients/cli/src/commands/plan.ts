import type { Command } from 'commander';
import { planOf } from '../api/replies.js';
import { asBadConfig } from '../exit-status.js';
import { Follower } from '../follow/follower.js';
import type { Session } from '../session.js';
import { planView } from '../views/plan.js';
import { existingFile } from './arguments.js';
import { followToOutcome } from './chat.js';

export function addPlanCommands(program: Command, session: Session): void {
  const plan = program.command('plan').description('read, follow, accept and refuse plans');

  plan
    .command('show <id>')
    .description('show a request and the issues planned for it')
    .action(async (id: string) => {
      session.terminal.show(planView, await (await session.api()).plan(id));
    });

  plan
    .command('wait <id>')
    .description('follow it to the report, or until only a person can move it')
    .action(async (name: string) => {
      const api = await session.api();
      const { id } = await api.plan(name);
      await followToOutcome(session, new Follower(api, session.terminal), id);
    });

  plan
    .command('accept <id>')
    .description('start a plan that waits for approval')
    .option(
      '--file <file>',
      'with these issues instead: an edited `plan show --json`, or YAML',
      existingFile,
    )
    .action(async (id: string, { file }: { file?: string }) => {
      const issues =
        file === undefined
          ? []
          : await (await import('@cadre/config')).readPlanFile(file).catch(asBadConfig);
      const { chats } = await session.api();
      session.terminal.show(planView, await planOf(chats.acceptPlan({ id, issues })));
    });

  plan
    .command('refuse <id>')
    .description('end a plan that waits for approval')
    .option('--reason <text>', 'why')
    .action(async (id: string, { reason }: { reason?: string }) => {
      const { chats } = await session.api();
      session.terminal.show(planView, await planOf(chats.refusePlan({ id, reason })));
    });
}
