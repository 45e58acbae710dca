import { isOutage, jetStreamCode, requireStreams } from '@cadre/bus';
import { messageOf } from '@cadre/domain';
import { connectBus, settingsFromEnv, type Settings } from '@cadre/platform';
import pRetry from 'p-retry';
import type { Session } from '../session.js';

export interface MigrateOptions {
  check?: boolean;
  wait?: boolean;
}

/** A cluster says this until enough of its servers have started. */
const TOO_FEW_PEERS = 10005;

export async function migrate(session: Session, { check, wait }: MigrateOptions): Promise<void> {
  const settings = settingsFromEnv(session.env);
  const attempt = check ? checkStreams : (await import('../stack/migration.js')).migrateStores;
  let shown = '';
  await pRetry(() => attempt(settings), {
    retries: wait ? Infinity : 0,
    factor: 1,
    minTimeout: 1_000,
    shouldRetry: ({ error }) => {
      if (!isOutage(error) && jetStreamCode(error) !== TOO_FEW_PEERS) return false;
      const cause = messageOf(error);
      if (cause !== shown) session.terminal.note((text) => `Waiting: ${text}`, (shown = cause));
      return true;
    },
  });
  session.terminal.confirm(check ? 'The streams are there.' : 'The stores are up to date.', {
    ready: true,
  });
}

async function checkStreams(settings: Settings): Promise<void> {
  const bus = await connectBus('migrate', settings);
  await requireStreams(bus).finally(() => bus.close());
}
