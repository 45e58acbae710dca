import type { SqlEntityManager } from '@mikro-orm/libsql';

/** Where the rows are kept. */
export interface Database {
  readonly em: SqlEntityManager;
  /** Whether a query has to wait while another statement runs. */
  readonly takesTurns: boolean;
  /** Statements that begin every transaction that writes. */
  readonly beforeWriting: readonly string[];
  /** How a person makes it start from nothing. */
  readonly howToEmpty: string;
  close(): Promise<void>;
}

export interface DatabaseSettings {
  readonly dataDir: string;
  readonly databaseUrl?: string | undefined;
}

/** Opens PostgreSQL where a URL is given, else SQLite. Only that one's driver is loaded. */
export async function openDatabase({ dataDir, databaseUrl }: DatabaseSettings): Promise<Database> {
  return databaseUrl
    ? (await import('./postgres.js')).openPostgres(databaseUrl)
    : (await import('./sqlite.js')).openSqlite(dataDir);
}
