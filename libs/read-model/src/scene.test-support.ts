import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { create } from '@bufbuild/protobuf';
import { FindIssuesRequestSchema } from '@cadre/contracts';
import { MemoryStore, recordIssue, TestPostgres, testsPostgres } from '@cadre/testing';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { openDatabase, type Database } from './database.js';
import { Follower } from './follower.js';
import type { IssueFilter } from './issue-filter.js';
import { Queries } from './queries.js';

export const PATIENTLY = { timeout: 60_000 };
export const NEVER = new AbortController().signal;
export const ALWAYS = { workspace: 'w', sinceMs: 0, untilMs: Infinity, utcOffsetMinutes: 0 };
export const ANY = create(FindIssuesRequestSchema, { workspace: 'w' });
export const FIRST = { pageSize: 0, pageToken: '' };
export const NONE = new Set<string>();

export const DATABASES = ['SQLite', ...(testsPostgres() ? ['PostgreSQL'] : [])];

export const dir = mkdtempSync(join(tmpdir(), 'cadre-read-model-'));
export let postgres: TestPostgres;

beforeAll(async () => {
  if (testsPostgres()) postgres = await TestPostgres.start();
});
afterAll(async () => {
  await postgres?.stop();
  rmSync(dir, { recursive: true });
});

/** A log, and an empty database for its read model. */
export function scene(kind: string) {
  const settings = {
    dataDir: mkdtempSync(join(dir, 'data-')),
    databaseUrl: kind === 'PostgreSQL' ? postgres.newDatabase() : undefined,
  };
  const store = new MemoryStore();

  async function replica() {
    const database = await openDatabase(settings);
    const stopping = new AbortController();
    let running = Promise.resolve();
    const stop = async () => {
      stopping.abort();
      await running;
    };
    onTestFinished(() => stop().then(database.close));
    const follower = await Follower.open(database, store);
    running = follower.run(stopping.signal, () => undefined);
    const current = async () => {
      await follower.reach((await store.head()).position);
      return new Queries(database);
    };
    const ids = async (filter: Partial<IssueFilter> = {}) =>
      (await (await current()).issues({ ...ANY, ...filter })).issues.map(({ id }) => id);
    return { database, follower, current, ids, stop };
  }
  return { store, log: store.writer(), settings, replica };
}

export async function fill({ log }: ReturnType<typeof scene>, count: number, prefix = 'i') {
  const ids = Array.from({ length: count }, (_, at) => `${prefix}${at}`);
  const stages = ['landed', 'approval', 'filed'] as const;
  await Promise.all(ids.map((id, at) => recordIssue(log, { id, until: stages[at % 3] })));
  return ids;
}

/** Every row of every table, whatever its generation. */
export async function rowsOf({ em }: Database) {
  const tables = ['checkpoint', 'issue', 'move', 'chat', 'message', 'duty', 'run', 'tally', 'stay'];
  // Whether a count of none has a row depends on how the commits were batched.
  tables.push('status_count where "count" <> 0');
  const rows = await Promise.all(tables.map((table) => em.execute(`select * from ${table}`)));
  return rows
    .flatMap((each, at) =>
      each.map((row) => `${tables[at]} ${JSON.stringify({ ...row, generation: 0 })}`),
    )
    .sort();
}
