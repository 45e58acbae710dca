import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { create } from '@bufbuild/protobuf';
import { FindIssuesRequestSchema, MessageKind, Reason, Status } from '@cadre/contracts';
import { chatAggregate, issueAggregate, messageAggregate, planAggregate } from '@cadre/domain';
import {
  MemoryLog,
  MemoryStore,
  recordFacts,
  recordIssue,
  TestPostgres,
  testsPostgres,
} from '@cadre/testing';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openDatabase, type Database } from './database.js';
import { Follower } from './follower.js';
import { Generations } from './generations.js';
import type { IssueFilter } from './issue-filter.js';
import { lightView } from './light-view.js';
import { MIGRATIONS } from './migrations/index.js';
import { connectToPostgres } from './postgres.js';
import { Queries } from './queries.js';
import { rebuild } from './rebuild.js';
import { issueView } from './views.js';

const PATIENTLY = { timeout: 60_000 };
const NEVER = new AbortController().signal;
const ALWAYS = { workspace: 'w', sinceMs: 0, untilMs: Infinity, utcOffsetMinutes: 0 };
const ANY = create(FindIssuesRequestSchema, { workspace: 'w' });
const FIRST = { pageSize: 0, pageToken: '' };
const NONE = new Set<string>();

const dir = mkdtempSync(join(tmpdir(), 'cadre-read-model-'));
let postgres: TestPostgres;

beforeAll(async () => {
  if (testsPostgres()) postgres = await TestPostgres.start();
});
afterAll(async () => {
  await postgres?.stop();
  rmSync(dir, { recursive: true });
});

/** A log, and an empty database for its read model. */
function scene(kind: string) {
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

async function fill({ log }: ReturnType<typeof scene>, count: number, prefix = 'i') {
  const ids = Array.from({ length: count }, (_, at) => `${prefix}${at}`);
  const stages = ['landed', 'approval', 'filed'] as const;
  await Promise.all(ids.map((id, at) => recordIssue(log, { id, until: stages[at % 3] })));
  return ids;
}

/** Every row of every table, whatever its generation. */
async function rowsOf({ em }: Database) {
  const tables = ['checkpoint', 'issue', 'move', 'chat', 'message', 'duty', 'run', 'tally', 'stay'];
  const rows = await Promise.all(tables.map((table) => em.execute(`select * from "${table}"`)));
  return rows
    .flatMap((each, at) =>
      each.map((row) => `${tables[at]} ${JSON.stringify({ ...row, generation: 0 })}`),
    )
    .sort();
}

describe.each(['SQLite', ...(testsPostgres() ? ['PostgreSQL'] : [])])('on %s', (kind) => {
  test('issues are filtered, and listed in pages in the order of filing', async () => {
    const { log, replica } = scene(kind);
    const { ids, current } = await replica();
    await recordIssue(log, { id: 'z', until: 'filed', source: 'web', parent: 'epic' });
    await recordIssue(log, { id: 'y', until: 'approval', assignee: 'eve' });
    await recordIssue(log, { id: 'x' });
    await recordIssue(log, { id: 'other', workspace: 'elsewhere', until: 'filed' });

    expect(await ids()).toEqual(['z', 'y', 'x']);
    expect(await ids({ statuses: [Status.TODO, Status.DONE] })).toEqual(['z', 'x']);
    expect([await ids({ source: 'web' }), await ids({ parent: 'epic' })]).toEqual([['z'], ['z']]);
    expect([await ids({ assignee: 'eve' }), await ids({ needsPerson: true })]).toEqual([
      ['y'],
      ['y'],
    ]);
    const queries = await current();
    const first = await queries.issues({ ...ANY, pageSize: 2 });
    const second = await queries.issues({ ...ANY, pageSize: 2, pageToken: first.nextPageToken });
    expect(first.issues).toHaveLength(2);
    expect(second).toMatchObject({ issues: [{ id: 'x', title: 'Work on x' }], nextPageToken: '' });
    await expect(ids({ pageToken: '1 or 1=1' })).rejects.toThrow('that is not a page token');
    expect(await queries.openIssuesByAssignee('w')).toEqual({ dev: 1, eve: 1 });
  });

  test('issues are found by words and by label, whatever their case, and counted alike', async () => {
    const { log, replica } = scene(kind);
    const drafts = {
      'i-a': { title: 'Ärger with 100% of the BASKET', labels: ['Bug', 'shop'] },
      'i-b': { title: 'basket_total? Use 100 items!', labels: ['bugfix'] },
      'i-c': { title: "It's a basket\\total", labels: [] },
    };
    for (const [id, draft] of Object.entries(drafts))
      await recordFacts(log, issueAggregate, { id }, [
        { case: 'issueFiled', value: { draft: { ...draft, source: 'app' } } },
        { case: 'issueMoved', value: { status: id === 'i-a' ? Status.DONE : Status.TODO } },
      ]);
    const { ids, current } = await replica();

    const found = async (text: string) => (await ids({ text })).join();
    expect(await found('  Basket ')).toBe('i-a,i-b,i-c');
    expect(await found('basket A\u0308RGER')).toBe('i-a');
    expect(await found('I-B')).toBe('i-b');
    for (const [text, id] of Object.entries({
      '100%': 'i-a',
      t_t: 'i-b',
      '!': 'i-b',
      '?': 'i-b',
      "'": 'i-c',
      '\\': 'i-c',
    }))
      expect(await found(text), text).toBe(id);
    expect(await ids({ label: 'BUG' })).toEqual(['i-a']);
    expect([await ids({ epics: true }), await ids({ epics: false, label: 'shop' })]).toEqual([
      [],
      ['i-a'],
    ]);
    const queries = await current();
    expect(await queries.countByStatus({ ...ANY, text: 'basket' })).toEqual([
      { status: Status.TODO, count: 2 },
      { status: Status.DONE, count: 1 },
    ]);
    expect(await queries.countByStatus({ ...ANY, text: '100', statuses: [Status.TODO] })).toEqual([
      { status: Status.TODO, count: 1 },
    ]);
  });

  test('a pause stands in for the reason of the issues that it holds up', async () => {
    const { log, replica } = scene(kind);
    await recordIssue(log, { id: 'dev', until: 'filed' });
    await recordIssue(log, { id: 'eve', until: 'filed', assignee: 'eve' });
    await recordIssue(log, { id: 'gate', until: 'approval' });
    const { ids } = await replica();
    const waiting = (state: Partial<IssueFilter>) =>
      Promise.all(
        [Reason.CAPACITY, Reason.RATE_LIMITED, Reason.PAUSED, Reason.APPROVAL].map(async (reason) =>
          (await ids({ ...state, reasons: [reason] })).join(),
        ),
      );

    expect(await waiting({})).toEqual(['dev,eve', '', '', 'gate']);
    expect(await waiting({ rateLimitedMembers: ['eve'] })).toEqual(['dev', 'eve', '', 'gate']);
    expect(await waiting({ rateLimitedMembers: ['eve'], paused: true })).toEqual([
      '',
      '',
      'dev,eve',
      'gate',
    ]);
    expect(await ids({ needsPerson: true, paused: true })).toEqual(['dev', 'eve', 'gate']);
  });

  test('pages of any size, either way and of any statuses, give each issue once', async () => {
    const here = scene(kind);
    const all = await fill(here, 9);
    const queries = await (await here.replica()).current();
    for (const statuses of [[], [Status.DONE, Status.TODO, Status.DONE]])
      for (const newestFirst of [false, true])
        for (const pageSize of [1, 3, 4]) {
          const listed: string[] = [];
          let pageToken = '';
          do {
            const page = await queries.issues({
              ...ANY,
              statuses,
              newestFirst,
              pageSize,
              pageToken,
            });
            expect(page.issues).not.toEqual([]);
            listed.push(...page.issues.map(({ id }) => id));
            pageToken = page.nextPageToken;
          } while (pageToken);
          const expected = all.filter((_, at) => statuses.length === 0 || at % 3 !== 1);
          expect(listed).toEqual(newestFirst ? expected.reverse() : expected);
        }
  });

  test('a page ends before it outgrows a gRPC reply, and a light one leaves the bulk out', async () => {
    const { log, replica } = scene(kind);
    await recordIssue(log, { id: 'usual' });
    for (const [id, megabytes] of Object.entries({ a: 2, b: 4, c: 1 }))
      await recordFacts(log, issueAggregate, { id }, [
        { case: 'issueFiled', value: { draft: { body: 'x'.repeat(megabytes * 1024 * 1024) } } },
      ]);
    const queries = await (await replica()).current();

    const first = await queries.issues(ANY);
    const second = await queries.issues({ ...ANY, pageToken: first.nextPageToken });
    expect([first, second].map(({ issues }) => issues.map(({ id }) => id))).toEqual([
      ['usual', 'a'],
      ['b'],
    ]);
    const whole = issueView(await log.load(issueAggregate, { workspace: 'w', id: 'usual' }));
    expect(first.issues[0]).toEqual(whole);
    const { issues } = await queries.issues({ ...ANY, light: true });
    expect(issues).toHaveLength(4);
    expect(issues[0]).toEqual(lightView(whole));
    expect(issues[0]).toMatchObject({ body: '', runs: [], reviews: [], change: { files: [] } });
  });

  test('the board at any position is the board that was listed then', async () => {
    const here = scene(kind);
    const { current } = await here.replica();
    const then = new Map<number, unknown>();
    const append = here.store.append.bind(here.store);
    vi.spyOn(here.store, 'append').mockImplementation(async (commit, expected) => {
      const stored = await append(commit, expected);
      const queries = await current();
      const { issues } = await queries.issues({ ...ANY, newestFirst: true });
      const newest = issues.filter(
        (issue, at) => issues.findIndex(({ status }) => status === issue.status) === at,
      );
      then.set(here.store.memory.commits.length, {
        counts: await queries.countByStatus(ANY),
        issues: newest.map(({ id }) => id),
      });
      return stored;
    });
    const plan = (...commits: Parameters<typeof recordFacts>[3][]) =>
      recordFacts(here.log, planAggregate, { id: 'epic' }, ...commits);
    await plan(
      [{ case: 'requestMade', value: { chat: 'c' } }],
      [{ case: 'planProposed', value: { issues: [{ key: 'a' }] } }],
    );
    await recordIssue(here.log, { id: 'first', until: 'filed' });
    await plan([{ case: 'planAccepted', value: {} }]);
    await recordIssue(here.log, { id: 'second' });
    await recordIssue(here.log, { id: 'other', workspace: 'elsewhere', until: 'filed' });

    const queries = await current();
    expect(then.size).toBeGreaterThan(10);
    for (const [position, board] of then)
      expect(await queries.boardAt('w', position, 1)).toEqual(board);
  });

  test('chats are listed newest first, each by its first request and its last message', async () => {
    const { store, log, replica } = scene(kind);
    const ask = (id: string, chat: string, text: string) =>
      recordFacts(log, planAggregate, { id }, [{ case: 'requestMade', value: { chat, text } }]);
    await ask('p1', 'old', `Fix\n\0the ${'long '.repeat(100)}`);
    await ask('p2', 'new', 'Another');
    await ask('p3', 'old', 'And more');
    await recordFacts(log, chatAggregate, { id: 'old' }, [{ case: 'chatArchived', value: {} }]);
    const { database, current } = await replica();
    const queries = await current();

    const first = await queries.chats('w', { ...FIRST, pageSize: 1 });
    expect(first.items).toMatchObject([{ id: 'new', title: 'Another', archived: false }]);
    const updateTime = store.memory.commits[2]!.commit.time;
    expect(await queries.chats('w', { pageSize: 1, pageToken: first.nextPageToken })).toEqual({
      items: [
        {
          id: 'old',
          title: expect.stringMatching(/^Fix the long .{106}…$/),
          archived: true,
          updateTime,
        },
      ],
      nextPageToken: '',
    });
    expect((await queries.chats('elsewhere', FIRST)).items).toEqual([]);
    const rows = await rowsOf(database);
    store.batchSize = 1;
    await rebuild(database, store, NEVER);
    expect(await rowsOf(database)).toEqual(rows);
  });

  test("a run counts on the caller's day, as local or as premium", async () => {
    const { log, replica } = scene(kind);
    vi.spyOn(log, 'now').mockReturnValue(Date.parse('2031-03-01T23:30Z'));
    await recordIssue(log, { id: 'late' });
    vi.spyOn(log, 'now').mockReturnValue(Date.parse('2031-03-02T00:30Z'));
    await recordIssue(log, { id: 'early' });
    const queries = await (await replica()).current();
    const days = async (utcOffsetMinutes: number, local = NONE) =>
      (await queries.usage({ ...ALWAYS, utcOffsetMinutes }, local)).days.map(
        (day) => `${day.date} ${day.local?.runs} ${day.premium?.runs}`,
      );

    expect(await days(0)).toEqual(['2031-03-01 0 2', '2031-03-02 0 2']);
    expect(await days(30)).toEqual(['2031-03-02 0 4']);
    expect(await days(-60, new Set(['script']))).toEqual(['2031-03-01 4 0']);
  });

  test('a landing is found by the first digits of its commit', async () => {
    const { log, replica } = scene(kind);
    await recordIssue(log, { id: 'a', commit: 'abff'.padEnd(40, 'f') });
    await recordIssue(log, { id: 'b', commit: 'ab00'.padEnd(40, '0') });
    await recordIssue(log, { id: 'c', commit: 'ac'.padEnd(40, '0') });
    await recordIssue(log, { id: 'd', commit: 'ab'.padEnd(40, '1'), workspace: 'elsewhere' });
    await recordIssue(log, { id: 'open', until: 'approval' });
    const queries = await (await replica()).current();

    expect(await queries.landedAs('w', 'AB')).toEqual(['a', 'b']);
    expect(await queries.landedAs('w', 'ab'.padEnd(40, 'f'))).toEqual(['a']);
    expect(await queries.landedAs('w', 'ad')).toEqual([]);
    for (const digits of ['', 'a%'])
      await expect(queries.landedAs('w', digits)).rejects.toThrow('hexadecimal');
  });

  test('messages are kept by chat and by user, and the diary by time', async () => {
    const { log, replica } = scene(kind);
    const post = (id: string, value: object) =>
      recordFacts(log, messageAggregate, { id }, [
        { case: 'messagePosted', value: { text: id, ...value } },
      ]);
    await post('one', { chat: 'c' });
    await post('two', { chat: 'c', to: ['ann', 'ann'] });
    for (const id of ['early', 'late']) await post(id, { kind: MessageKind.DIARY });
    const queries = await (await replica()).current();
    const texts = async (found: Promise<{ items: { text: string }[] }>) =>
      (await found).items.map(({ text }) => text);

    expect(await texts(queries.messages('w', { chat: 'c', to: '' }, FIRST))).toEqual([
      'one',
      'two',
    ]);
    expect(
      await texts(queries.messages('w', { chat: 'c', to: '' }, { ...FIRST, pageSize: 1 })),
    ).toEqual(['two']);
    expect(await texts(queries.messages('w', { chat: '', to: 'ann' }, FIRST))).toEqual(['two']);
    expect(await texts(queries.messages('elsewhere', { chat: 'c', to: '' }, FIRST))).toEqual([]);
    expect(await texts(queries.diary(ALWAYS, FIRST))).toEqual(['early', 'late']);
    expect(await texts(queries.diary({ ...ALWAYS, sinceMs: 2_000.5 }, FIRST))).toEqual(['late']);
  });

  test('usage is summed as numbers, and what no run reported stays unknown', async () => {
    const { log, replica } = scene(kind);
    for (const id of ['a', 'b']) await recordIssue(log, { id });
    const queries = await (await replica()).current();

    const total = { runs: 4, unpricedRuns: 2, tokens: 2_000, costUsd: 0.5, durationMs: 5_000 };
    const half = { runs: 2, unpricedRuns: 1, tokens: 1_000, costUsd: 0.25, durationMs: 2_500 };
    expect(await queries.usage(ALWAYS, NONE)).toEqual({
      total,
      epics: { a: half, b: half },
      members: {
        dev: { ...total, runs: 2, unpricedRuns: 0, durationMs: 4_000 },
        reviewer: { runs: 2, unpricedRuns: 2, durationMs: 1_000 },
      },
      runtimes: { script: total },
      days: [
        { date: '1970-01-01', local: { runs: 0, unpricedRuns: 0, durationMs: 0 }, premium: total },
      ],
    });
    const dearest = await queries.usage({ ...ALWAYS, mostEpics: 1 }, NONE);
    expect([dearest.total, Object.values(dearest.epics)]).toEqual([total, [half]]);
    expect((await queries.usage({ ...ALWAYS, untilMs: 1 }, NONE)).total).toEqual({
      runs: 0,
      unpricedRuns: 0,
      durationMs: 0,
    });
  });

  test('a duty is due from its time until it is done', async () => {
    const { log, replica } = scene(kind);
    const { current } = await replica();
    await recordIssue(log, { id: 'done' });
    await recordIssue(log, { id: 'waiting', until: 'filed' });
    const queries = await current();
    expect(await queries.due('executor', Infinity)).toEqual([
      { workspace: 'w', kind: 'issue', id: 'waiting' },
    ]);
    expect(await queries.due('executor', 1_000)).toEqual([]);
  });

  test('any text is only text, in rows and in filters', async () => {
    const { log, replica } = scene(kind);
    const long = Array.from({ length: 2_000 }, (_, at) => (at * 7_919).toString(36)).join('');
    const texts = [
      'a\0b',
      'a%00b',
      'a',
      `'; drop table "issue"; --`,
      '?',
      '\\?',
      '\\',
      '$1 ?? :name',
      '😀',
      '__proto__',
      long,
    ];
    for (const [at, text] of texts.entries()) {
      await recordIssue(log, { id: `i${at}`, source: text, assignee: text, until: 'approval' });
      await recordFacts(log, messageAggregate, { id: `m${at}` }, [
        { case: 'messagePosted', value: { text, to: [text] } },
      ]);
    }
    const { ids, current } = await replica();
    const queries = await current();

    for (const [at, text] of texts.entries()) {
      expect(await ids({ source: text, assignee: text })).toEqual([`i${at}`]);
      expect([await ids({ parent: text }), await ids({ workspace: text })]).toEqual([[], []]);
      expect(await queries.messages('w', { chat: '', to: text }, FIRST)).toMatchObject({
        items: [{ text }],
      });
      expect(
        await ids({ label: text, reasons: [Reason.LEASE], rateLimitedMembers: [text] }),
      ).toEqual([]);
      expect(await queries.due(text, NaN)).toEqual([]);
    }
    expect(Object.keys(await queries.openIssuesByAssignee('w')).sort()).toEqual(texts.toSorted());
    expect(Object.keys((await queries.usage(ALWAYS, NONE)).members).sort()).toEqual(
      [...texts, 'reviewer'].sort(),
    );
  });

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
