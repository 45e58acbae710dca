import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { nameOf, Reason, RunKind, RunOutcome, Status } from '@cadre/contracts';
import { issueAggregate, planAggregate, workspaceAggregate } from '@cadre/domain';
import {
  MemoryStore,
  recordFacts,
  recordIssue,
  TestPostgres,
  testsPostgres,
  type Sketch,
} from '@cadre/testing';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { openDatabase, type Database } from '../database.js';
import { Generations } from '../generations.js';
import { rebuild } from '../rebuild.js';
import { FIGURES_QUERY, readFigures } from './read-figures.js';

const NEVER = new AbortController().signal;
const FILED: Sketch = { case: 'issueFiled', value: {} };

const dir = mkdtempSync(join(tmpdir(), 'cadre-figures-'));
let postgres: TestPostgres;

beforeAll(async () => {
  if (testsPostgres()) postgres = await TestPostgres.start();
});
afterAll(async () => {
  await postgres?.stop();
  rmSync(dir, { recursive: true });
});

async function open(kind: string) {
  const databaseUrl = kind === 'PostgreSQL' ? postgres.newDatabase() : undefined;
  const database = await openDatabase({ dataDir: mkdtempSync(join(dir, 'data-')), databaseUrl });
  onTestFinished(() => database.close());
  return database;
}

/** `issues done none false`, and so on, with their values. */
async function totals(database: Database, store: MemoryStore) {
  await new Generations(database, store).begin(1, store.identity);
  await rebuild(database, store, NEVER);
  const figures = await readFigures(database);
  return Object.fromEntries(
    figures.map(({ name, labels, value }) => [[name, ...Object.values(labels)].join(' '), value]),
  );
}

function moved(status: Status, reason?: Reason, detail = ''): Sketch {
  return {
    case: 'issueMoved',
    value: { status, waiting: reason ? { reason, detail } : undefined },
  };
}

describe.each(['SQLite', ...(testsPostgres() ? ['PostgreSQL'] : [])])('on %s', (kind) => {
  test("an issue's life is counted and timed", async () => {
    const store = new MemoryStore();
    // A commit a second, so the landed issue's nine take eight seconds.
    await recordIssue(store.writer(), { id: 'landed' });
    await recordIssue(store.writer(), { id: 'waits', until: 'approval' });
    expect(await totals(await open(kind), store)).toMatchObject({
      filed: 2,
      'ended done': 1,
      'issues done none false': 1,
      'issues in_review approval true': 1,
      'issues in_review review false': 0,
      'stay in_review review false 5': 2,
      'stay in_review review false ms': 6_000,
      'stay in_review approval true ms': 3_000,
      'lead 15': 1,
      'lead ms': 8_000,
      'runs execute script done': 2,
      'tokens execute script': 2_000,
      'microdollars execute script': 500_000,
      'unpriced execute script': 0,
      'unpriced review script': 2,
    });
  });

  test('no cost and no name that a run reports can spoil the totals', async () => {
    const store = new MemoryStore();
    const runtime = `a b\0%20"`;
    for (const [at, costUsd] of [Number.MAX_VALUE, -5, 0.5].entries()) {
      const id = `run-${at}`;
      await recordFacts(
        store.writer(),
        planAggregate,
        { id: 'plan' },
        [{ case: 'runClaimed', value: { id, kind: RunKind.PLAN, runtime } }],
        [{ case: 'runEnded', value: { id, outcome: RunOutcome.FAILED, record: { costUsd } } }],
      );
    }
    expect(await totals(await open(kind), store)).toMatchObject({
      [`runs plan ${runtime} failed`]: 3,
      [`microdollars plan ${runtime}`]: 100_000_500_000,
    });
  });

  test('the totals match the issues, however batches, restarts and rivals fall', async () => {
    const moves = [
      [Status.TODO, Reason.CAPACITY],
      [Status.IN_REVIEW, Reason.REVIEW],
      [Status.IN_PROGRESS, undefined],
      [Status.DONE, undefined],
    ] as const;
    const commits = fc.array(
      fc.record({
        id: fc.constantFrom('a', 'b', 'c'),
        steps: fc.array(fc.constantFrom(...moves), { minLength: 1, maxLength: 3 }),
        batchEnds: fc.boolean(),
        restarts: fc.boolean(),
      }),
      { minLength: 1, maxLength: 25, size: 'max' },
    );
    const database = await open(kind);
    const store = new MemoryStore();
    const log = store.writer();
    const standing = new Map<string, { stage: string; since: number }>();
    let writer = new Generations(database, store);
    await writer.begin(1, store.identity);
    const advance = async () => {
      const from = (await writer.checkpoints())[0]!;
      const batch = await store.read({}, from.position);
      await writer.advance(from, batch);
      await new Generations(database, store).advance(from, batch);
    };

    for (const [round, history] of fc.sample(commits, { numRuns: 6, seed: 1 }).entries()) {
      for (const { id: letter, steps, batchEnds, restarts } of history) {
        const id = `${letter}${round}`;
        const [status, reason] = steps.at(-1)!;
        const stage = `${nameOf(Status, status)} ${reason ? nameOf(Reason, reason) : 'none'}`;
        const facts = steps.map(([to, why]) => moved(to, why, `at ${log.now()}`));
        if (!standing.has(id)) facts.unshift(FILED);
        if (standing.get(id)?.stage !== stage) standing.set(id, { stage, since: log.now() });
        await recordFacts(log, issueAggregate, { id }, facts);
        if (batchEnds) await advance();
        if (restarts) writer = new Generations(database, store);
      }
      await advance();
      const counts = (await readFigures(database)).filter(({ name }) => name === 'issues');
      expect(counts.reduce((sum, { value }) => sum + value, 0)).toBe(standing.size);
      for (const { labels, value, since } of counts) {
        const times = [...standing.values()]
          .filter(({ stage }) => stage === `${labels.status} ${labels.reason}`)
          .map((stay) => stay.since);
        const isTimed = times.length > 0 && labels.status !== 'done';
        expect([value, since]).toEqual([times.length, isTimed ? Math.min(...times) : undefined]);
      }
    }
    const followed = await readFigures(database);
    await rebuild(database, store, NEVER);
    expect(await readFigures(database)).toEqual(followed);
  });
});

test('rework is counted by its cause', async () => {
  const store = new MemoryStore();
  const returned = (by: string): Sketch[] => [{ case: 'issueReturned', value: { by } }];
  const returns = ['member:reviewer', 'member:qa', 'user:ann', 'cadre'].map(returned);
  const landed: Sketch[] = [{ case: 'issueLanded', value: {} }];
  const retried: Sketch[] = [{ case: 'issueRetried', value: {} }];
  const revert: Sketch[] = [{ case: 'issueFiled', value: { reverts: 'a' } }];
  await recordFacts(store.writer(), issueAggregate, { id: 'a' }, ...returns, retried, landed);
  await recordFacts(store.writer(), issueAggregate, { id: 'a-undo' }, revert, landed);
  expect(await totals(await open('SQLite'), store)).toEqual({
    filed: 1,
    'rework member': 2,
    'rework person': 1,
    'rework landing': 1,
    'rework retry': 1,
    'rework revert': 1,
  });
});

test("a runtime's totals begin at zero when it is configured", async () => {
  const store = new MemoryStore();
  await recordFacts(store.writer(), workspaceAggregate, { id: 'w' }, [
    { case: 'workspaceConfigured', value: { config: { runtimes: [{ name: 'hosted' }] } } },
  ]);
  expect(await totals(await open('SQLite'), store)).toMatchObject({
    'tokens plan hosted': 0,
    'microdollars execute hosted': 0,
    'unpriced review hosted': 0,
  });
});

test('reading the totals scans no table', async () => {
  const { em } = await open('SQLite');
  const plan: { detail: string }[] = await em.getKnex().raw(`explain query plan ${FIGURES_QUERY}`);
  const steps = plan.map(({ detail }) => detail).join('\n');
  expect(steps).toMatch(/SEARCH stay USING COVERING INDEX .*generation=\? AND series=\?/);
  expect(steps).not.toContain('SCAN');
});
