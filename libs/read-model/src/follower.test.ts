import { planAggregate } from '@cadre/domain';
import { MemoryLog, MemoryStore, recordFacts, recordIssue, testsPostgres } from '@cadre/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openDatabase } from './database.js';
import { Generations } from './generations.js';
import { MIGRATIONS } from './migrations/index.js';
import { connectToPostgres } from './postgres.js';
import { Queries } from './queries.js';
import { rebuild } from './rebuild.js';
import {
  PATIENTLY,
  NEVER,
  ANY,
  DATABASES,
  dir,
  postgres,
  scene,
  fill,
  rowsOf,
} from './scene.test-support.js';

describe.each(DATABASES)('on %s', (kind) => {
  test('a rebuild gives the rows that following commit by commit gave, and no others', async () => {
    const here = scene(kind);
    const { store, log, replica } = here;
    const issues = [{ key: 'a' }, { key: 'b' }];
    const plan = (...commits: Parameters<typeof recordFacts>[3][]) =>
      recordFacts(log, planAggregate, { id: 'epic' }, ...commits);
    await plan(
      [{ case: 'requestMade', value: { chat: 'c', text: 'Do it', requester: 'ann' } }],
      [{ case: 'planProposed', value: { issues } }],
    );
    await fill(here, 3);
    await plan([{ case: 'planAccepted', value: {} }]);
    store.batchSize = 1;
    const { database, ids } = await replica();
    expect(await ids()).toEqual(['epic', 'i0', 'i1', 'i2']);
    const rows = await rowsOf(database);

    await database.em.execute(`update "issue" set "assignee" = 'nobody'`);
    store.batchSize = 1_000;
    expect(await rebuild(database, store, NEVER)).toBe(store.memory.commits.length);
    expect(await rowsOf(database)).toEqual(rows);
  });

  test('a writer that takes over counts the board afresh', async () => {
    const here = scene(kind);
    await fill(here, 3);
    const before = await here.replica();
    await before.ids();
    await before.stop();
    await before.database.em.execute('update "status_count" set "count" = 7');

    await fill(here, 3, 'later');
    const counts = await (await (await here.replica()).current()).countByStatus(ANY);
    expect(counts.map(({ count }) => count)).toEqual([2, 2, 2]);
  });

  test('during two rebuilds at once, every answer is whole and current', async () => {
    const here = scene(kind);
    const expected = await fill(here, 30);
    const { database, ids } = await here.replica();
    await ids();
    here.store.batchSize = 10;

    let isDone = false;
    const rebuilds = Promise.all([1, 2].map(() => rebuild(database, here.store, NEVER))).finally(
      () => (isDone = true),
    );
    for (let more = 3; more > 0; more -= Number(isDone)) {
      const id = `new${expected.length}`;
      if (expected.length < 1_000) {
        expected.push(id);
        await recordIssue(here.log, { id, until: 'filed' });
      }
      expect(await ids({ pageSize: 1_000 })).toEqual(expected);
    }
    await rebuilds;
    expect(await database.em.execute('select distinct "generation" from "issue"')).toEqual([
      { generation: 2 },
    ]);
  });

  test('new rows that have fallen behind the old catch up before they are put into use', async () => {
    const here = scene(kind);
    await fill(here, 1);
    const { database, ids, stop } = await here.replica();
    await ids();
    await stop();
    const generations = new Generations(database, here.store);
    await generations.begin(2, here.store.identity);
    await generations.putIntoUse((await generations.checkpoints())[1]!);
    expect(await generations.checkpoints()).toMatchObject([{ generation: 2 }]);
    expect(await ids()).toEqual(['i0']);
  });

  test('a crash in mid-rebuild loses nothing, and the next rebuild carries on from there', async () => {
    const here = scene(kind);
    const expected = await fill(here, 9);
    const before = await here.replica();
    await before.ids();
    await before.stop();
    const rows = await rowsOf(before.database);
    here.store.batchSize = 10;
    const read = here.store.read.bind(here.store);
    const reads = vi
      .spyOn(here.store, 'read')
      .mockImplementation((scope, after) =>
        after === 30 ? Promise.reject(new Error('crash')) : read(scope, after),
      );
    await expect(rebuild(before.database, here.store, NEVER)).rejects.toThrow('crash');

    reads.mockReset();
    const { database, ids } = await here.replica();
    expect(await ids()).toEqual(expected);
    await rebuild(database, here.store, NEVER);
    expect(reads).not.toHaveBeenCalledWith({}, 0);
    expect(await rowsOf(database)).toEqual(rows);
  });

  test('rows and checkpoint are written together or not at all', async () => {
    const here = scene(kind);
    const { database, follower, ids } = await here.replica();
    await database.em.execute('alter table "run" rename to "away"');
    await fill(here, 1);
    await expect.poll(() => follower.trouble, PATIENTLY).toBeDefined();
    expect([follower.position, (await new Queries(database).issues(ANY)).issues]).toEqual([0, []]);

    await database.em.execute('alter table "away" rename to "run"');
    expect(await ids()).toEqual(['i0']);
  });

  test.each([
    ['is another', (store: MemoryStore) => (store.identity = 'another')],
    ['went backwards', () => undefined],
  ])('it halts when the log %s, until it is rebuilt', async (_, change) => {
    const here = scene(kind);
    await fill(here, 2);
    const { database, follower, ids } = await here.replica();
    await ids();
    await new Generations(database, here.store).begin(2, here.store.identity);
    here.store.memory = new MemoryLog();
    change(here.store);
    await expect.poll(() => follower.trouble, PATIENTLY).toBeDefined();

    // It grows past the checkpoint again, with other commits.
    const others = await fill({ ...here, log: here.store.writer() }, 4, 'other');
    await expect(ids()).rejects.toThrow('the read model does not come from this log');
    await expect(here.replica()).rejects.toMatchObject({
      code: 'wrong_state',
      message: expect.stringContaining(database.howToEmpty),
    });
    await rebuild(database, here.store, NEVER);
    expect(await vi.waitFor(() => ids(), PATIENTLY)).toEqual(others);
  });
});

describe.runIf(testsPostgres())('only on PostgreSQL', () => {
  test('the migrations make exactly the tables that the entities describe', async () => {
    const { settings, replica } = scene('PostgreSQL');
    await replica();
    const orm = await connectToPostgres(settings.databaseUrl!);
    onTestFinished(() => orm.close());
    expect(await orm.schema.getUpdateSchemaSQL({ wrap: false })).toBe('');
  });

  test('of three replicas that start at once, one migrates, one writes, and another takes over', async () => {
    const here = scene('PostgreSQL');
    let replicas = await Promise.all([1, 2, 3].map(here.replica));
    expect(
      postgres.sql(here.settings.databaseUrl!, 'select count(*) from mikro_orm_migrations'),
    ).toBe(String(MIGRATIONS.length));

    const expected: string[] = [];
    while (replicas.length > 0) {
      const writers = () => replicas.filter(({ follower }) => follower.isWriter);
      do {
        expected.push(...(await fill(here, 3, `i${expected.length}-`)));
        for (const { ids } of replicas) expect(await ids({ pageSize: 1_000 })).toEqual(expected);
      } while (writers().length !== 1);
      const [writer] = writers();
      await writer!.stop();
      replicas = replicas.filter((each) => each !== writer);
    }
  });

  test('a writer that was overtaken writes nothing', async () => {
    const here = scene('PostgreSQL');
    const { database, stop } = await here.replica();
    await stop();
    await fill(here, 1);
    const [slow, quick] = [1, 2].map(() => new Generations(database, here.store));
    const [start] = await slow!.checkpoints();
    await quick!.advance(start!, here.store.memory.commits);
    const rows = await rowsOf(database);

    expect(await slow!.advance(start!, here.store.memory.commits.slice(0, 1))).toBeUndefined();
    expect(await rowsOf(database)).toEqual(rows);
  });

  test('it carries on after the server has crashed', async () => {
    const here = scene('PostgreSQL');
    const { follower, ids } = await here.replica();
    await postgres.crash();
    const expected = await fill(here, 3);
    await expect.poll(() => follower.trouble, PATIENTLY).toBeDefined();
    await postgres.resume();
    expect(await vi.waitFor(() => ids(), PATIENTLY)).toEqual(expected);
  });

  test.each([
    ['password authentication failed', (url: URL) => (url.password = 'not%40this')],
    ['database "missing" does not exist', (url: URL) => (url.pathname = 'missing')],
    ['does not support SSL', (url: URL) => (url.search = 'sslmode=verify-full')],
  ])('a bad URL is refused in one line: %s', async (cause, spoil) => {
    const url = new URL(postgres.newDatabase());
    spoil(url);
    const { message } = await openDatabase({ dataDir: dir, databaseUrl: url.href }).catch(
      (error) => error,
    );
    expect(message).toMatch(
      new RegExp(`^cannot use PostgreSQL at CADRE_DATABASE_URL: .*${cause}.*$`),
    );
    expect(message).not.toContain(url.password);
  });
});
