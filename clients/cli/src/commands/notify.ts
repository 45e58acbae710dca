import type { FailedDelivery } from '@cadre/contracts';
import type { Command } from 'commander';
import type { Api } from '../api/api.js';
import { everyPage } from '../api/pages.js';
import { EXIT } from '../exit-status.js';
import type { Session } from '../session.js';
import { failedDeliveriesView, sinkTestsView } from '../views/notify.js';

interface Choice {
  all?: boolean;
  sink?: string;
}

export function addNotifyCommands(program: Command, session: Session): void {
  const notify = program.command('notify').description('test sinks, and mend failed deliveries');

  notify
    .command('test [sink]')
    .description('send a test notice to one sink, or to all')
    .action(async (sink: string | undefined) => {
      const { results } = await (await session.api()).notifications.sendTestNotice({ sink });
      session.terminal.show(sinkTestsView, results);
      if (results.some(({ error }) => error)) session.exitStatus = EXIT.failed;
    });

  notify
    .command('failed')
    .description('list the deliveries whose last attempt failed')
    .option('--sink <name>', "only this sink's")
    .action(async ({ sink }: Choice) => {
      session.terminal.show(failedDeliveriesView, await failed(await session.api(), sink));
    });

  const onEach = (
    name: string,
    description: string,
    method: 'retryDelivery' | 'dismissDelivery',
    done: string,
  ): Command =>
    notify
      .command(`${name} [ids...]`)
      .description(description)
      .option('--all', 'every failed delivery')
      .option('--sink <name>', 'every failed delivery to this sink')
      .action(async (named: string[], { all, sink }: Choice, command: Command) => {
        if (named.length > 0 === Boolean(all ?? sink))
          command.error('name deliveries by id, or else pass --all or --sink');
        const api = await session.api();
        const ids =
          named.length > 0 ? named : (await failed(api, sink)).map(({ id }) => id).reverse();
        for (const id of ids) await api.notifications[method]({ id });
        const what = ids.length === 1 ? '1 delivery' : `${ids.length} deliveries`;
        session.terminal.confirm(`${done} ${what}.`, ids);
      });
  onEach('retry', 'try failed deliveries again now', 'retryDelivery', 'Retrying');
  onEach('dismiss', 'take failed deliveries off the list, unsent', 'dismissDelivery', 'Dismissed');
}

async function failed({ notifications }: Api, sink: string | undefined): Promise<FailedDelivery[]> {
  const pages = await everyPage((pageToken) =>
    notifications.listFailedDeliveries({ sink, pageToken }),
  );
  return pages.flatMap(({ deliveries }) => deliveries);
}
