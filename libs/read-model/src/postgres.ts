import { messageOf, Refusal } from '@cadre/domain';
import { MikroORM } from '@mikro-orm/core';
import { Migrator } from '@mikro-orm/migrations';
import { PostgreSqlDriver } from '@mikro-orm/postgresql';
import type { Database } from './database.js';
import { ORM_OPTIONS } from './entities.js';
import { MIGRATIONS } from './migrations/index.js';

type Orm = MikroORM<PostgreSqlDriver>;

const PATIENCE_MS = 10_000;

/** Opens the read model in a database that exists, and brings its tables up to date. */
export async function openPostgres(url: string): Promise<Database> {
  let orm: Orm | undefined;
  try {
    orm = await connectToPostgres(url);
    await migrate(orm);
  } catch (error) {
    await orm?.close();
    throw new Refusal(
      'unavailable',
      `cannot use PostgreSQL at CADRE_DATABASE_URL: ${messageOf(error)}`,
    );
  }
  return {
    em: orm.em,
    takesTurns: false,
    // A replica that freezes in mid-transaction must not keep the others from taking over.
    beforeWriting: [`set local idle_in_transaction_session_timeout = ${PATIENCE_MS}`],
    howToEmpty: 'point CADRE_DATABASE_URL at an empty database',
    close: () => orm.close(),
  };
}

export function connectToPostgres(url: string): Promise<Orm> {
  return MikroORM.init({
    ...ORM_OPTIONS,
    driver: PostgreSqlDriver,
    clientUrl: url,
    // MikroORM drops a URL's parameters, such as `sslmode`, so the driver gets it whole.
    driverOptions: {
      connection: { connectionString: url, connectionTimeoutMillis: PATIENCE_MS, keepAlive: true },
      // Every failure is thrown as well, and standard output is for the structured log.
      log: { warn: () => undefined, error: () => undefined },
    },
    connect: false,
    ensureDatabase: false,
    extensions: [Migrator],
    migrations: { migrationsList: MIGRATIONS, snapshot: false, silent: true },
  });
}

/** Replicas that start together take turns, so all but the first find nothing left to do. */
function migrate(orm: Orm): Promise<void> {
  return orm.em.getKnex().transaction(async (turn) => {
    await turn.raw(`select pg_advisory_xact_lock(hashtext('cadre migrations'))`);
    await orm.migrator.up();
  });
}
